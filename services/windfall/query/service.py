"""Wires the query service together."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from windfall.api.query.v1.query_pb2 import DESCRIPTOR
from windfall.query.erasing import erase_records
from windfall.query.events import BROADCASTS, SUBSCRIPTIONS
from windfall.query.feed import rpc as feed_rpc
from windfall.query.feed.feeds import remove_from_feeds
from windfall.query.index import index_of
from windfall.query.repair import are_applied
from windfall.query.search import rpc as search_rpc
from windfall.query.summaries import SUMMARIES
from windfall.query.tables import schema
from windfall.query.totals import rpc as totals_rpc
from windfall.query.web.server import serving_pages
from windfall.runtime import App, Service
from windfall.runtime.summarizer import Summarizer


@asynccontextmanager
async def lifespan(app: App) -> AsyncIterator[str]:
    async with AsyncExitStack() as cleanup:
        cleanup.push_async_callback(index_of(app).close)
        yield await cleanup.enter_async_context(serving_pages(app)) if app.settings.web_listen else ""


SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["QueryService"],
    [search_rpc, totals_rpc, feed_rpc],
    audit=lambda view: (),  # its records are copies, which `windfall reindex` can rebuild
    recent_rows=lambda view, since: (),
    subscriptions=SUBSCRIPTIONS,
    are_applied=are_applied,
    workers=[remove_from_feeds, Summarizer(*SUMMARIES)],
    broadcasts=BROADCASTS,
    calls=("activity", "strategy", "credit", "award"),
    lifespan=lifespan,
    erase_user=erase_records,
)

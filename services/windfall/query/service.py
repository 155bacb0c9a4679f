from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from windfall.api.query.v1.query_pb2 import DESCRIPTOR
from windfall.query import rpc
from windfall.query.events import SUBSCRIPTIONS
from windfall.query.feed import BROADCASTS
from windfall.query.index import index_of
from windfall.query.tables import schema
from windfall.query.web import serving_pages
from windfall.runtime import App, Service


@asynccontextmanager
async def lifespan(app: App) -> AsyncIterator[str]:
    async with AsyncExitStack() as held:
        held.push_async_callback(index_of(app).close)
        yield await held.enter_async_context(serving_pages(app)) if app.settings.web_listen else ""


SERVICE = Service(
    schema,
    DESCRIPTOR.services_by_name["QueryService"],
    [rpc],
    audit=lambda view: (),  # it keeps no books of its own
    subscriptions=SUBSCRIPTIONS,
    broadcasts=BROADCASTS,
    calls=("activity", "strategy", "credit", "award"),
    lifespan=lifespan,
)

"""`windfall reindex`: rebuild the query service's index."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing

from google.protobuf.message import Message

from windfall.cli import services
from windfall.cli.options import AsJson, Data
from windfall.cli.output import err, out, print_json
from windfall.query.events import SUBSCRIPTIONS
from windfall.query.index import open_index
from windfall.query.index.reindex import rebuild_index
from windfall.query.tables import schema
from windfall.settings import Settings
from windfall.store import Store, migrating


def reindex(
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild the query service's index from the other services' records, while the suite runs."""
    services.require_data(data)
    with err.status("Reading the records") as status:
        written, removed = asyncio.run(
            rebuild(Settings(data=data), lambda so_far: status.update(f"Indexed {so_far:,} records"))
        )
    if as_json:
        print_json({"written": written, "removed": removed})
    else:
        out.print(f"Indexed {written:,} records, and removed {removed:,} that no service has.")


async def rebuild(
    settings: Settings, progress: Callable[[int], object] = lambda so_far: None
) -> tuple[int, int]:
    with closing(Store(settings, schema)) as store:
        migrating.verify(store)
        index = open_index(settings, store)
        try:
            return await rebuild_index(store, index, _past_events(settings), progress)
        finally:
            await index.close()


def _past_events(settings: Settings) -> Iterator[Message]:
    indexed = {each.event for each in SUBSCRIPTIONS}
    for service in services.load([each.source for each in SUBSCRIPTIONS]):
        with closing(Store(settings, service.schema)) as store:
            migrating.verify(store)
            for database in store.databases:
                with database.snapshot() as view:
                    yield from (e.event for e in service.past_events(view) if type(e.event) in indexed)

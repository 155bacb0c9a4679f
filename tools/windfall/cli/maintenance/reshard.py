"""`windfall reshard`."""

from contextlib import ExitStack, closing
from typing import Annotated

import typer

from windfall.cli import services
from windfall.cli.options import AsJson, Data
from windfall.cli.output import err, out, print_json
from windfall.settings import Settings
from windfall.sharding import SLOTS
from windfall.store import Store, resharding


def reshard(
    databases: Annotated[
        int, typer.Option(min=2, max=SLOTS, help="How many user databases there are to be.")
    ],
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Spread the users over more databases. Stop every service first. If interrupted, run it again."""
    services.require_data(data)
    settings, moved = Settings(data=data, databases=databases), 0
    with ExitStack() as stack, err.status("Moving rows") as status:
        if data:
            stack.enter_context(services.locked(data))
        stores = [stack.enter_context(closing(Store(settings, each.schema))) for each in services.load()]
        for step in (resharding.require_unused, resharding.require_known_tables, resharding.start_resharding):
            for store in stores:
                step(store)
        for store in stores:
            for rows in resharding.reshard(store):
                moved += rows
                status.update(f"Moving {store.schema.name}: {moved:,} rows so far")
        for store in stores:
            resharding.finish_resharding(store)
    if as_json:
        print_json({"databases": databases, "rows_moved": moved})
    else:
        out.print(f"Moved {moved:,} rows. Start the services with WINDFALL_DATABASES={databases}.")

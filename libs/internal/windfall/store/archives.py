"""The mark that `windfall archive` leaves before it takes any of a campaign's rows away.

A consumer knows a repeated event by the row that it wrote the first time. Where that row may be gone, the
mark answers in its place.
"""

from typing import NamedTuple

from windfall.store.database import Database
from windfall.store.operator_log import Operator, log_action
from windfall.store.schema import Schema
from windfall.store.table import Table
from windfall.store.transaction import Tx
from windfall.store.use_case import metric_label
from windfall.store.view import View
from windfall.values import DAY, HOUR, Micros, to_datetime

MIN_AGE = 7 * DAY  # of a row that is archived
# A younger event needs no look at the marks, however wrong a replica's clock is.
FRESH = HOUR


class Archive(NamedTuple):
    campaign: str
    until: Micros  # every event of an earlier time has had its effect


def archive_table(schema: Schema) -> Table[Archive]:
    return schema.everywhere("archives", Archive, lambda archive: archive, key=("campaign",))


def is_archived(view: View, archives: Table[Archive], campaign: str, moment: Micros) -> bool:
    archive = view.get(archives, (campaign,))
    return archive is not None and moment < archive.until


async def mark_archived(
    database: Database, archives: Table[Archive], archive: Archive, operator: Operator | None = None
) -> None:
    """An archive takes many transactions. The first gives the `operator`, so that it is logged once."""
    await database.write(_mark_archives, (archives, archive, operator), critical=True)


@metric_label("mark_archived")
def _mark_archives(tx: Tx, commands: list[tuple[Table[Archive], Archive, Operator | None]]) -> list[None]:
    for archives, archive, operator in commands:
        tx.lock_or_insert(archives, [archive])
        tx.put(archives, max(archive, tx.one(archives, (archive.campaign,))))
        if operator:
            after = {"until": to_datetime(archive.until).isoformat()}
            log_action(tx, operator, "archive campaign", campaign=archive.campaign, after=after)
    return [None] * len(commands)

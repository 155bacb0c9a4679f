"""Changing rows that were found outside a transaction, as the removal of personal data does."""

from collections.abc import Callable, Iterable
from typing import Any

from windfall.errors import unwrap
from windfall.store import Database, Key, Table, Tx, metric_label
from windfall.store.table import R

_Rewrite = tuple[Table[Any], Key, Callable[[Tx, Any], object]]


async def rewrite_rows(
    database: Database, table: Table[R], keys: Iterable[Key], rewrite: Callable[[Tx, R], object]
) -> None:
    """Lock each row, and call `rewrite` with it as it then is. One that has gone is skipped."""
    for outcome in await database.write_all(_rewrite, [(table, key, rewrite) for key in keys], critical=True):
        unwrap(outcome)


@metric_label("rewrite")
def _rewrite(tx: Tx, commands: list[_Rewrite]) -> list[None]:
    for table in sorted({table for table, _, _ in commands}, key=str):
        tx.lock(table, [key for other, key, _ in commands if other is table])
    for table, key, rewrite in commands:
        if (row := tx.get(table, key)) is not None:
            rewrite(tx, row)
    return [None] * len(commands)

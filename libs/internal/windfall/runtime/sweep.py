"""Background work on overdue rows, including the loop that every recovery worker uses."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import sqlalchemy as sa

from windfall.concurrency.tasks import finish_all
from windfall.errors import Transient, unwrap
from windfall.runtime.rewriting import rewrite_rows
from windfall.runtime.service import App
from windfall.store import Database, Key, Store, Table, Tx, View, metric_label
from windfall.store.polls import has_due
from windfall.store.table import Names, R
from windfall.values import Micros

log = logging.getLogger(__name__)

ROWS_PER_TABLE = 50


async def resume_unfinished(app: App, table: Table[R], step: Callable[[R], Awaitable[object]]) -> bool:
    """One round of a recovery worker. A row of the table has a `tried_at` until its saga is finished."""

    async def handle(database: Database, due: list[R]) -> None:
        marked = await database.write_all(
            _mark_tried, [(table, table.key_of(row)) for row in due], critical=True
        )
        await finish_all(step(row) for row in map(unwrap, marked) if row.tried_at is not None)

    return await sweep(app.store, table, table.c.tried_at, app.abandoned_before(), handle)


async def mark_finished(database: Database, table: Table[R], rows: Iterable[R], **results: Any) -> None:
    """A saga's last step. The first attempt to get here stores its results."""

    def finish(tx: Tx, row: Any) -> None:
        if row.tried_at is not None:
            tx.put(table, row._replace(tried_at=None, **results))

    await rewrite_rows(database, table, map(table.key_of, rows), finish)


@metric_label("adopt")
def _mark_tried(tx: Tx, due: list[tuple[Table[Any], Key]]) -> list[Any]:
    """Move each row to the back of the queue, so that rows which keep failing starve no others."""
    for table in sorted({table for table, _ in due}, key=str):
        tx.lock(table, [key for other, key in due if other is table])
    rows = [(table, tx.one(table, key)) for table, key in due]
    return [
        row if row.tried_at is None else tx.put(table, row._replace(tried_at=tx.now)) for table, row in rows
    ]


async def sweep(
    store: Store,
    table: Table[R],
    moment: sa.ColumnClause[Micros],
    cutoff: Micros,
    handle: Callable[[Database, list[R]], Awaitable[None]],
    *where: sa.ColumnElement[bool],
    limit: int = ROWS_PER_TABLE,
    index: Names = (),
    **equal: str,
) -> bool:
    """In each database, handle the oldest rows whose `moment` is at or before `cutoff`, and whose columns
    have the `equal` values. Returns whether more may be waiting.

    Name the `index` if most rows can be due at once, or MySQL may choose to sort them all.
    """

    def read_due(view: View) -> list[R]:
        matches = [getattr(table.c, name) == value for name, value in equal.items()]
        return view.select(
            table, *matches, *where, moment <= cutoff, order_by=[moment], limit=limit, index=index
        )

    async def sweep_one(shard: Database) -> bool:
        try:
            if not await has_due(shard, table, moment.name, cutoff, **equal):  # the usual answer
                return False
            if due := await shard.read(read_due):
                await handle(shard, due)
        except Transient as error:  # one shard's outage must not slow the others
            log.warning("%s on %s wait: %s", table, shard.name, error)
            return False
        return len(due) >= limit

    return any(
        await asyncio.gather(*map(sweep_one, store.shards if table.place.slotted else [store.catalog]))
    )

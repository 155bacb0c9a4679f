"""One round of a worker that acts on overdue rows."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import sqlalchemy as sa

from windfall.errors import Transient, unwrap
from windfall.runtime.service import App
from windfall.store import Database, Key, Store, Table, Tx
from windfall.store.table import R
from windfall.values import Micros

log = logging.getLogger(__name__)

ROWS_PER_PART = 50


async def resume_unfinished(app: App, table: Table[R], step: Callable[[R], Awaitable[object]]) -> bool:
    """One round of a completer, for rows that have a `tried_at` until done."""

    async def act(database: Database, due: list[R]) -> None:
        adopted = await database.write_all(_adopt, [(table, table.key_of(row)) for row in due], critical=True)
        steps = [step(row) for row in map(unwrap, adopted) if row.tried_at is not None]
        for outcome in await asyncio.gather(*steps, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome

    return await sweep(app.store, table, table.c.tried_at, app.abandoned_before(), act)


def _adopt(tx: Tx, due: list[tuple[Table[Any], Key]]) -> list[Any]:
    """Sends each to the back of the queue, so that rows which keep failing starve no others."""
    for table in sorted({table for table, _ in due}, key=str):
        tx.lock(table, [key for own, key in due if own is table])
    rows = [(table, tx.one(table, key)) for table, key in due]
    return [
        row if row.tried_at is None else tx.put(table, row._replace(tried_at=tx.now)) for table, row in rows
    ]


async def sweep(
    store: Store,
    table: Table[R],
    moment: sa.ColumnClause[Micros],
    reached: Micros,
    act: Callable[[Database, list[R]], Awaitable[None]],
    *where: sa.ColumnElement[bool],
) -> bool:
    """In each database, act on the oldest rows whose moment is reached. Returns whether more may wait."""

    async def sweep_one(shard: Database) -> bool:
        try:
            due = await shard.read(
                lambda view: view.select(
                    table, *where, moment <= reached, order_by=[moment], limit=ROWS_PER_PART
                )
            )
            if due:
                await act(shard, due)
        except Transient as error:  # one shard's outage must not slow the others
            log.warning("%s on %s wait: %s", table, shard.name, error)
            return False
        return len(due) >= ROWS_PER_PART

    return any(
        await asyncio.gather(*map(sweep_one, store.shards if table.place.slotted else [store.catalog]))
    )

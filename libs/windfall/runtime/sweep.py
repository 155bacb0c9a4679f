"""One round of a worker that acts on overdue rows."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

import sqlalchemy as sa

from windfall.errors import Transient
from windfall.store import Database, Store, Table
from windfall.store.table import R
from windfall.values import Micros

log = logging.getLogger(__name__)

ROWS_PER_PART = 50


async def sweep(
    store: Store,
    table: Table[R],
    moment: sa.ColumnClause[Micros],
    reached: Micros,
    act: Callable[[Database, list[R]], Awaitable[None]],
    *where: sa.ColumnElement[bool],
) -> bool:
    """On each shard, act on the oldest rows whose moment is reached. Returns whether more may wait."""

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

    return any(await asyncio.gather(*map(sweep_one, store.shards)))

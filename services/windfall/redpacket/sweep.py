"""Finding the packets that a worker must act on."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

import sqlalchemy as sa

from windfall.errors import Transient
from windfall.redpacket.domain.packet import State
from windfall.redpacket.tables import packets
from windfall.runtime import App
from windfall.store import Database
from windfall.values import Micros

log = logging.getLogger(__name__)

PACKETS_PER_PART = 50


async def sweep(
    app: App,
    state: State,
    moment: sa.ColumnClause[Micros],
    reached: Micros,
    act: Callable[[Database, list[str]], Awaitable[None]],
) -> bool:
    """Act on the oldest packets in this state whose moment is reached. Returns whether more may wait."""

    async def sweep_one(shard: Database) -> bool:
        where = packets.c.state == state.value, moment <= reached
        try:
            due = await shard.read(
                lambda view: view.select(packets, *where, order_by=[moment], limit=PACKETS_PER_PART)
            )
            if due:
                await act(shard, [packet.id for packet in due])
        except Transient as error:  # one shard's outage must not slow the others
            log.warning("%s packets on %s wait: %s", state, shard.name, error)
            return False
        return len(due) >= PACKETS_PER_PART

    return any(await asyncio.gather(*map(sweep_one, app.store.shards)))

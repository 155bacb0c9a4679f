"""Draining a strategy version, so that its seed can be revealed.

A replica may have read the version long ago, and be about to record an order under it. So each user
database has a fence per strategy. Recording holds it shared, and raising it waits for all who do.
"""

import asyncio
from collections.abc import Iterable

from windfall.activity.domain.draws import Fence
from windfall.activity.tables import draw_orders, fences
from windfall.errors import VersionInUse
from windfall.runtime import App
from windfall.store import Database, Tx


def hold_fences(tx: Tx, strategy_ids: Iterable[str]) -> None:
    keys = {(strategy_id,) for strategy_id in strategy_ids}
    tx.lock(fences, keys, shared=True)
    tx.claim(fences, [Fence(*key) for key in keys if tx.get(fences, key) is None])


async def drain(app: App, strategy_id: str, version: int) -> int:
    """How many orders under the version are unfinished. No new one can be recorded."""
    if version >= (await app.peers.strategy.get_current_version(strategy_id=strategy_id)).version:
        raise VersionInUse(strategy_id=strategy_id, version=version, why="no later version is in force")
    order = draw_orders.c
    holding = order.tried_at.is_not(None), order.strategy_id == strategy_id, order.version == version

    async def drain_one(shard: Database) -> int:
        await shard.write(_raise, Fence(strategy_id, version), critical=True)
        return await shard.read(lambda view: view.count(draw_orders, *holding))

    return sum(await asyncio.gather(*map(drain_one, app.store.shards)))


def _raise(tx: Tx, wanted: list[Fence]) -> list[Fence]:
    tx.claim(fences, [Fence(each.strategy_id) for each in wanted])
    return [tx.put(fences, max(each, tx.one(fences, (each.strategy_id,)))) for each in wanted]

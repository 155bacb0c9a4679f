"""The draws of one strategy version: counting them, and draining the version before its seed is revealed."""

import asyncio
from collections import Counter

from windfall.activity.domain.draws import VersionFence
from windfall.activity.tables import draw_orders, fences, tallies
from windfall.api.activity.v1.activity_pb2 import DrawCount
from windfall.errors import VersionInUse
from windfall.runtime import App
from windfall.store import Database, Key, Tx, metric_label


async def count_draws(app: App, strategy_id: str, version: int) -> list[DrawCount]:
    of_version = (tallies.c.strategy_id == strategy_id) & (tallies.c.version == version)
    counts: Counter[Key] = Counter()
    for rows in await asyncio.gather(
        *(shard.read(lambda view: view.select(tallies, of_version)) for shard in app.store.shards)
    ):
        for row in rows:
            counts[row.picker, row.candidate_id, row.prize_id] += row.draws
    return [
        DrawCount(picker=picker, candidate_prize_id=candidate_id, prize_id=prize_id, draws=draws)
        for (picker, candidate_id, prize_id), draws in sorted(counts.items())
    ]


async def drain_version(app: App, strategy_id: str, version: int) -> int:
    """Stop new orders under the version, and return how many of its orders are unfinished.

    A replica may have read the version long ago, and be about to record an order under it. So each user
    database has a fence for each strategy. A transaction that records orders holds a shared lock on the
    fence, and raising the fence waits for all such transactions.
    """
    if version >= (await app.peers.strategy.get_current_version(strategy_id=strategy_id)).version:
        raise VersionInUse(strategy_id=strategy_id, version=version, why="no later version is in force")
    order = draw_orders.c
    unfinished = order.tried_at.is_not(None), order.strategy_id == strategy_id, order.version == version

    async def drain_shard(shard: Database) -> int:
        await shard.write(_raise_fences, VersionFence(strategy_id, version), critical=True)
        return await shard.read(lambda view: view.count(draw_orders, *unfinished))

    return sum(await asyncio.gather(*map(drain_shard, app.store.shards)))


@metric_label("raise")
def _raise_fences(tx: Tx, batch: list[VersionFence]) -> list[VersionFence]:
    tx.lock_or_insert(fences, [VersionFence(each.strategy_id) for each in batch])
    return [tx.put(fences, max(each, tx.one(fences, (each.strategy_id,)))) for each in batch]

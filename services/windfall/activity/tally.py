"""Counts of how each version's draws came out, kept as they are settled."""

import asyncio
from collections import Counter

from windfall.activity.domain.draws import DrawOrder, Tally
from windfall.activity.tables import tallies
from windfall.api.activity.v1.activity_pb2 import DrawCount
from windfall.api.strategy.v1.strategy_pb2 import Roll
from windfall.runtime import App
from windfall.store import Key, Tx

# A transaction adds to one of these sets of rows, so that replicas seldom wait for each other.
STRIPES = 16


def way_of(order: DrawOrder, roll: Roll) -> Key:
    decision = roll.decision
    return order.strategy_id, order.version, decision.picker, decision.candidate_prize_id, roll.prize_id


def add_up(tx: Tx, ways: Counter[Key]) -> None:
    stripe = tx.random.randrange(STRIPES)
    tx.increase(tallies, [Tally._make((*way, stripe, draws)) for way, draws in ways.items()])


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

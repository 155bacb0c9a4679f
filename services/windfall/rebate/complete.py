"""The completer: finds out what became of each reward that a crash or an outage left pending."""

import asyncio

from windfall.errors import Outcome, unwrap
from windfall.rebate.deliver import deliver
from windfall.rebate.domain.orders import Reward, State
from windfall.rebate.tables import rewards
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx


async def complete_rewards(app: App) -> bool:
    async def resume(shard: Database, due: list[Reward]) -> None:
        adopted = [unwrap(each) for each in await shard.write_all(adopt, due, assured=True)]
        await asyncio.gather(*(deliver(app, reward) for reward in adopted))

    return await sweep(app.store, rewards, rewards.c.tried_at, app.abandoned_before(), resume)


def adopt(tx: Tx, due: list[Reward]) -> list[Outcome[Reward]]:
    """Sends each to the back of the queue, so that rewards which keep failing starve no others."""
    tx.lock(rewards, map(rewards.key_of, due))
    return [
        tx.put(rewards, reward._replace(tried_at=tx.now)) if reward.state == State.PENDING else reward
        for reward in [tx.one(rewards, rewards.key_of(each)) for each in due]
    ]

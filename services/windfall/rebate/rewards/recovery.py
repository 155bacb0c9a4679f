"""The recovery worker that delivers each reward which a crash or an outage left pending."""

from functools import partial

from windfall.rebate.rewards.delivery import deliver_reward
from windfall.rebate.tables import rewards
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def resume_rewards(app: App) -> bool:
    return await resume_unfinished(app, rewards, partial(deliver_reward, app))

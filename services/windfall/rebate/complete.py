"""The completers: they finish each reward and takeback that a crash or an outage left unsettled."""

from functools import partial

from windfall.rebate.deliver import deliver
from windfall.rebate.tables import rewards, takebacks
from windfall.rebate.take_back import take_back
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def complete_rewards(app: App) -> bool:
    return await resume_unfinished(app, rewards, partial(deliver, app))


async def complete_takebacks(app: App) -> bool:
    return await resume_unfinished(app, takebacks, partial(take_back, app))

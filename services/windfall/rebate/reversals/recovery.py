"""The recovery worker that resumes each takeback which a crash or an outage left unsettled."""

from functools import partial

from windfall.rebate.reversals.takeback import take_back_reward
from windfall.rebate.tables import takebacks
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def resume_takebacks(app: App) -> bool:
    return await resume_unfinished(app, takebacks, partial(take_back_reward, app))

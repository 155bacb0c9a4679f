"""The workers that close and draw lotteries at their set times, and finish what a crash left."""

from contextlib import suppress
from functools import partial

from windfall.activity.domain.lottery import LotteryRun
from windfall.activity.lottery.catalog import find_lottery
from windfall.activity.lottery.closing import CloseCommand, close_entries
from windfall.activity.lottery.drawing import DrawTiersCommand, draw_tiers
from windfall.activity.lottery.ending import finish_stopping
from windfall.activity.lottery.replacing import void_win
from windfall.activity.tables import lottery_runs, replacements
from windfall.concurrency import finish_all
from windfall.errors import WrongLotteryState
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished, sweep
from windfall.store import Database


async def run_due_lotteries(app: App) -> bool:
    """Several replicas may draw one lottery at once. They work out the same winners, and one stores them."""

    async def handle(catalog: Database, due: list[LotteryRun]) -> None:
        await finish_all(_run(app, each.lottery_id) for each in due)

    return await sweep(app.store, lottery_runs, lottery_runs.c.due_at, app.clock(), handle)


async def _run(app: App, lottery_id: str) -> None:
    run = (await close_entries(app, CloseCommand(lottery_id, operator=None))).run
    if run.state != "open" and run.due_at is not None and run.due_at <= app.clock():
        with suppress(WrongLotteryState):  # it was cancelled or put off meanwhile
            await draw_tiers(app, DrawTiersCommand(lottery_id, (), "", operator=None))


async def resume_lotteries(app: App) -> bool:
    async def resume(run: LotteryRun) -> None:
        await finish_stopping(app, await find_lottery(app, run.lottery_id))

    return await resume_unfinished(app, lottery_runs, resume)


async def resume_replacements(app: App) -> bool:
    return await resume_unfinished(app, replacements, partial(void_win, app))

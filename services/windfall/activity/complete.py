"""The completers: they finish the orders that a crash or an outage left behind."""

from functools import partial

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.finish import Finisher, Turn
from windfall.activity.fulfil import fulfil_or_give_up
from windfall.activity.tables import draw_orders, sku_orders
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def complete_draws(app: App) -> bool:
    finisher = Finisher(app)  # its own, as the callers' one may be what is stuck

    async def finish(order: DrawOrder) -> None:
        unwrap((await finisher.finish([Turn(order)]))[order.id])

    return await resume_unfinished(app, draw_orders, finish)


async def complete_sku_orders(app: App) -> bool:
    return await resume_unfinished(app, sku_orders, partial(fulfil_or_give_up, app))

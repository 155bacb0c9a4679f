"""The recovery worker for draw orders that a crash or an outage left without results."""

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.draws.saga import DrawSaga
from windfall.activity.tables import draw_orders
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished


async def resume_draw_orders(app: App) -> bool:
    saga = DrawSaga(app)  # not the one that requests share, because that may be what is stuck

    async def resume_order(order: DrawOrder) -> None:
        unwrap((await saga.resume_orders([order]))[order.id])

    return await resume_unfinished(app, draw_orders, resume_order)

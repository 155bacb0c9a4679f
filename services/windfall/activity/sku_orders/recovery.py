"""The recovery worker for the SKU orders that a crash or an outage left unfinished."""

import logging
from functools import partial

from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.sku_orders.saga import resume_order
from windfall.activity.sku_orders.steps import start_cancelling
from windfall.activity.tables import sku_orders
from windfall.errors import RequestCancelled, WindfallError
from windfall.runtime import App
from windfall.runtime.sweep import resume_unfinished
from windfall.values import MINUTE

log = logging.getLogger(__name__)

CANCEL_EXCHANGE_AFTER = 15 * MINUTE


async def resume_sku_orders(app: App) -> bool:
    return await resume_unfinished(app, sku_orders, partial(_resume_or_cancel, app))


async def _resume_or_cancel(app: App, order: SkuOrder) -> SkuOrder:
    """Cancelling is always safe: the Refund reverses a Spend that was made, and blocks one that is late."""
    try:
        return await resume_order(app, order)
    except WindfallError as error:
        if order.operation == "grant" or app.clock() - order.created_at < CANCEL_EXCHANGE_AFTER:
            raise
        log.error("order %s can't be finished, and is being cancelled: %s", order.id, error)
    refusal = RequestCancelled(request_id=order.request_id)
    order = await app.store.of(order.user_id).write(start_cancelling, (order, refusal), critical=True)
    return await resume_order(app, order)

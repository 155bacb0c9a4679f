"""Taking a SKU order from wherever it stands to its end. Every step can be repeated, by anyone, at once."""

import logging

from windfall.activity.definitions import find_activity
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.issue import complete, finish_cancelling, start_cancelling
from windfall.activity.reserve import release, reserve
from windfall.api.credit.v1.credit_pb2 import Source
from windfall.errors import Refusal, RequestCancelled, Transient, WindfallError
from windfall.runtime import App
from windfall.values import MINUTE

log = logging.getLogger(__name__)

PATIENCE = 15 * MINUTE


async def fulfil(app: App, order: SkuOrder) -> SkuOrder:
    if order.state == "recorded":
        order = await _decide(app, order)
    if order.state == "cancelling":
        try:
            order = await _undo(app, order)
        except Transient as error:  # the refusal is already final, so the caller can have it now
            log.warning("undoing order %s is left to the completer: %s", order.id, error)
    return order


async def fulfil_or_give_up(app: App, order: SkuOrder) -> SkuOrder:
    """An exchange can always be undone: whatever became of its Spend, the Refund reverses or bars it."""
    try:
        return await fulfil(app, order)
    except WindfallError as error:
        if order.operation != "exchange" or app.clock() - order.created_at < PATIENCE:
            raise
        log.error("exchange %s can't be finished, and is being undone: %s", order.id, error)
    why = RequestCancelled(request_id=order.request_id)
    return await fulfil(
        app, await app.store.of(order.user_id).write(start_cancelling, (order, why), critical=True)
    )


async def _decide(app: App, order: SkuOrder) -> SkuOrder:
    """Only a refusal cancels. After an unknown outcome the order stays recorded, to be tried again."""
    shard = app.store.of(order.user_id)
    try:
        if order.limited:
            await app.store.catalog.write(reserve, order, critical=True)
        if order.price:
            await app.peers.credit.spend(
                request_id=order.payment_id,
                user_id=order.user_id,
                unit=order.unit,
                amount=order.price,
                campaign=order.campaign,
                source=Source(kind="exchange", id=order.id),
            )
    except Refusal as refusal:
        return await shard.write(start_cancelling, (order, refusal), critical=True)
    activity = await find_activity(app, order.activity_id)
    return await shard.write(complete, (order, activity.daily), critical=True)


async def _undo(app: App, order: SkuOrder) -> SkuOrder:
    """Both reversals are made even if nothing seems taken: a copy of the request may be a step behind."""
    refunded = 0
    if order.limited:
        await app.store.catalog.write(release, order, critical=True)
    if order.price:
        refund = await app.peers.credit.refund(
            request_id=order.payment_id, user_id=order.user_id, spend_request_id=order.payment_id
        )
        refunded = refund.amount
    return await app.store.of(order.user_id).write(finish_cancelling, (order, refunded), critical=True)

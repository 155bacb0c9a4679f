"""The saga of a grant, an exchange, a redemption or a lottery's entry: record the order, reserve stock, spend
credit, and add the quota, the wins or the tickets.

Every step is idempotent, so a retry or the recovery worker can resume an order, even at the same time.
"""

import logging

from windfall.activity.domain.sku_orders import SkuOrder, payment_id
from windfall.activity.lookups import find_activity
from windfall.activity.lottery.tickets import complete_entries
from windfall.activity.shop.steps import complete_redemptions, reserve_codes
from windfall.activity.sku_orders.prices import lack_of
from windfall.activity.sku_orders.steps import SkuOrderResult, finish_cancelling, start_cancelling
from windfall.activity.sku_orders.stock import hold_stock, release_stock
from windfall.activity.skus.steps import add_quota
from windfall.api.credit.v1.credit_pb2 import Source
from windfall.api.errors.v1.errors_pb2 import Error
from windfall.concurrency import shielded
from windfall.errors import ATTEMPT_ERRORS, InsufficientCredit, Refusal, RequestCancelled, WindfallError
from windfall.runtime import App
from windfall.wire import from_error_message

log = logging.getLogger(__name__)


async def run_order(app: App, recorded: SkuOrderResult) -> SkuOrderResult:
    """For the request that has just recorded the order, or found it."""
    order, replayed = recorded
    if order.tried_at is not None:  # it is unfinished
        order = await shielded(resume_order(app, order))
    return SkuOrderResult(order, replayed)


def require_completed(order: SkuOrder) -> None:
    """Raises the refusal that cancelled an order."""
    if order.state != "completed":
        refusal = from_error_message(Error.FromString(order.answer))
        # Release 0.1.0 also cancelled an order when the credit service refused our token, and stored that.
        raise (
            RequestCancelled(request_id=order.request_id) if isinstance(refusal, ATTEMPT_ERRORS) else refusal
        )


async def resume_order(app: App, order: SkuOrder) -> SkuOrder:
    """Run the steps that remain, from whichever state the order is in."""
    if order.state == "recorded":
        order = await _pay_and_complete(app, order)
    if order.state == "cancelling":
        try:
            order = await _compensate(app, order)
        except WindfallError as error:  # the refusal is already final, so the caller can have it now
            log.warning("cancelling order %s is left to the recovery worker: %s", order.id, error)
    return order


async def _pay_and_complete(app: App, order: SkuOrder) -> SkuOrder:
    """Only a refusal cancels the order. After an unknown outcome it stays recorded, to be tried again."""
    shard = app.store.of(order.user_id)
    try:
        await hold_stock(app, order)
        await reserve_codes(app, order)
        await _pay(app, order)
    except Refusal as refusal:
        return await shard.write(start_cancelling, (order, refusal), critical=True)
    if order.operation == "redeem":
        return await shard.write(complete_redemptions, order, critical=True)
    if order.operation == "enter":
        return await shard.write(complete_entries, order, critical=True)
    activity = await find_activity(app, order.activity_id)
    return await shard.write(add_quota, (order, activity.daily), critical=True)


async def _pay(app: App, order: SkuOrder) -> None:
    """One part after another, so that two orders of one thing can't each pay half, and both fail."""
    for position, (unit, amount) in enumerate(order.prices):
        try:
            await app.peers.credit.spend(
                request_id=payment_id(order.id, position),
                user_id=order.user_id,
                unit=unit,
                amount=amount,
                campaign=order.campaign,
                source=Source(kind=order.operation, id=order.id),
            )
        except InsufficientCredit as refusal:
            if order.operation == "exchange" and not order.extra_prices:
                raise
            raise lack_of(unit, refusal.metadata["balance"], amount) from None


async def _compensate(app: App, order: SkuOrder) -> SkuOrder:
    """Release and refund even if nothing seems taken, because a slow retry may be about to take it."""
    await release_stock(app, order)
    await reserve_codes(app, order, release=True)
    refunded = []
    for position in range(len(order.prices)):
        request_id = payment_id(order.id, position)
        refund = await app.peers.credit.refund(
            request_id=request_id, user_id=order.user_id, spend_request_id=request_id
        )
        refunded.append(refund.amount)
    return await app.store.of(order.user_id).write(finish_cancelling, (order, refunded), critical=True)

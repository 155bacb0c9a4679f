"""The saga that refunds an exchange: take its unused draws back, and then return their price."""

from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.refunds import Refund, unused_draws
from windfall.activity.domain.sku_orders import SkuOperation, SkuOrder, payment_id
from windfall.activity.skus.messages import order_refunded_event
from windfall.activity.skus.revoke import revoke_order
from windfall.activity.skus.steps import lock_orders
from windfall.activity.skus.stock import restock_units
from windfall.activity.tables import quotas, refunds, sku_orders
from windfall.errors import NotFound, Outcome, QuotaExhausted
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished, resume_unfinished
from windfall.sharding import slot_of
from windfall.store import Key, Operator, Tx, log_action, metric_label
from windfall.values.prices import describe

REFUNDS_AT_ONCE = 200


class RefundCommand(NamedTuple):
    order: SkuOrder
    operator: Operator

    @property
    def user_id(self) -> str:
        return self.order.user_id


class RefundResult(NamedTuple):
    refund: Refund
    replayed: bool


async def find_completed(app: App, user_id: str, order_id: str, operation: SkuOperation) -> SkuOrder:
    order = sku_orders.c
    where = (
        order.user_id == user_id,
        order.id == order_id,
        order.operation == operation,
        order.state == "completed",
    )
    found = await app.store.of(user_id).read(
        lambda view: view.select(sku_orders, *where, slot=slot_of(user_id))
    )
    if not found:
        raise NotFound(
            kind="completed exchange" if operation == "exchange" else "completed redemption", id=order_id
        )
    return found[0]


@metric_label("refund")
def record_refunds(tx: Tx, commands: list[RefundCommand]) -> list[Outcome[RefundResult]]:
    orders = [each.order for each in commands]
    lock_orders(tx, orders)
    tx.load(refunds, [(order.user_id, order.id, 0) for order in orders])
    # Only their keys are kept, as an earlier command of this batch may change one.
    siblings: dict[Key, list[Key]] = {order.quota_key: [] for order in orders}
    for each in tx.select(sku_orders, sku_orders.c.user_id.in_({order.user_id for order in orders})):
        siblings.get(each.quota_key, []).append(sku_orders.key_of(each))
    tx.load(sku_orders, (key for keys in siblings.values() for key in keys))
    return tx.each(commands, partial(_record_refund, siblings))


def _record_refund(siblings: dict[Key, list[Key]], tx: Tx, command: RefundCommand) -> RefundResult:
    order = tx.one(sku_orders, sku_orders.key_of(command.order))
    if refund := tx.get(refunds, (order.user_id, order.id, 0)):
        return RefundResult(refund, replayed=True)
    quota = tx.one(quotas, order.quota_key).as_of(day_in(ZoneInfo(order.zone), tx.now))
    draws = unused_draws(order, (tx.one(sku_orders, key) for key in siblings[order.quota_key]), quota)
    if not draws:
        message = f"the draws of exchange {order.id!r} have all been used, or have expired"
        raise QuotaExhausted(message, limit="unused", left=0, needed=1)
    revoke_order(tx, order, draws)
    refund = Refund.of(order, 0, draws, tx.now)
    tx.emit(order.user_id, order_refunded_event(refund))
    log_action(
        tx,
        command.operator,
        "refund exchange",
        order.id,
        campaign=order.campaign,
        user_id=order.user_id,
        before={"unused_draws": draws},
        after={"unused_draws": 0, "refunded": describe(refund.amounts)},
    )
    return RefundResult(tx.add(refunds, refund), replayed=False)


async def return_price(app: App, refund: Refund) -> None:
    """The steps that follow the recording of a refund, whether of draws or of an item."""
    if refund.tried_at is None:
        return
    if refund.limited:
        await app.store.catalog.write(restock_units, refund, critical=True)
    if refund.stock_id:
        await app.peers.strategy.reserve_stock(
            stock_id=refund.stock_id, reservation_id=refund.win_id, units=-1
        )
    for position, (_, amount) in enumerate(refund.amounts):
        if amount:
            spend_id = payment_id(refund.order_id, position)
            await app.peers.credit.refund(
                request_id=f"{spend_id}/{refund.number}",
                user_id=refund.user_id,
                spend_request_id=spend_id,
                amount=amount,
            )
    await mark_finished(app.store.of(refund.user_id), refunds, [refund])


async def resume_refunds(app: App) -> bool:
    return await resume_unfinished(app, refunds, partial(return_price, app))

"""The first step of an exchange's refund, which takes its unused draws back."""

from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.refunds import Refund, unused_draws
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.sku_orders.refunds import add_refund
from windfall.activity.sku_orders.steps import lock_orders
from windfall.activity.skus.revoke import revoke_order
from windfall.activity.tables import quotas, refunds, sku_orders
from windfall.errors import Outcome, QuotaExhausted
from windfall.store import Key, Operator, Tx, log_action, metric_label
from windfall.values.prices import describe


class RefundCommand(NamedTuple):
    order: SkuOrder
    operator: Operator


class RefundResult(NamedTuple):
    refund: Refund
    replayed: bool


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
    refund = add_refund(tx, order, 0, draws)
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
    return RefundResult(refund, replayed=False)

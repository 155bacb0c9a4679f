"""The ways out for a recorded SKU order. Each is a compare-and-set, and returns the order as it now is."""

from zoneinfo import ZoneInfo

from windfall.activity.announce import sku_issued
from windfall.activity.domain.activity import day_in
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.domain.quota import Daily
from windfall.activity.messages import quota_message
from windfall.activity.tables import purchases, quotas, sku_orders
from windfall.errors import Refusal
from windfall.store import Key, Tx
from windfall.wire import to_error_message


def complete(tx: Tx, paid: list[tuple[SkuOrder, Daily]]) -> list[SkuOrder]:
    keys = lock_orders(tx, [order for order, _ in paid])
    current = ((tx.one(sku_orders, key), daily) for key, (_, daily) in zip(keys, paid, strict=True))
    return [issue(tx, order, daily) if order.state == "recorded" else order for order, daily in current]


def start_cancelling(tx: Tx, refused: list[tuple[SkuOrder, Refusal]]) -> list[SkuOrder]:
    keys = lock_orders(tx, [order for order, _ in refused])
    return [_cancel(tx, tx.one(sku_orders, key), why) for key, (_, why) in zip(keys, refused, strict=True)]


def _cancel(tx: Tx, order: SkuOrder, refusal: Refusal) -> SkuOrder:
    if order.state == "recorded" and order.operation == "exchange":
        before = tx.one(purchases, (order.user_id, order.sku_id))
        tx.put(purchases, before._replace(bought=before.bought - 1))
    return tx.put(sku_orders, order.start_cancelling(to_error_message(refusal).SerializeToString()))


def finish_cancelling(tx: Tx, undone: list[tuple[SkuOrder, int]]) -> list[SkuOrder]:
    keys = lock_orders(tx, [order for order, _ in undone])
    return [
        tx.put(sku_orders, tx.one(sku_orders, key).finish_cancelling(refunded))
        for key, (_, refunded) in zip(keys, undone, strict=True)
    ]


def issue(tx: Tx, order: SkuOrder, daily: Daily) -> SkuOrder:
    """Add the order's draws to its quota, which must be locked."""
    quota = tx.one(quotas, order.owner).on(day_in(ZoneInfo(order.zone), tx.now))
    if order.today_only:
        quota = quota.add_for_today(order.draws)
    else:
        quota = quota.add(order.draws, order.per_day, order.per_month)
    tx.put(quotas, quota)
    order = order.complete(quota.day, quota_message(quota, daily).SerializeToString())
    tx.emit(order.user_id, sku_issued(order, tx.now))
    return tx.put(sku_orders, order)


def lock_orders(tx: Tx, orders: list[SkuOrder]) -> list[Key]:
    """Lock the orders' quotas, load the orders as they now are, and give their keys."""
    keys = list(map(sku_orders.key_of, orders))
    tx.lock(quotas, [order.owner for order in orders])
    tx.load(sku_orders, keys)
    return keys

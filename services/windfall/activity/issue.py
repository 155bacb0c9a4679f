"""The ways out for a recorded SKU order. Each is a compare-and-set, and returns the order as it now is."""

from collections.abc import Sequence
from typing import TypeVar

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.messages import quota_message
from windfall.activity.tables import quotas, sku_orders
from windfall.api.activity.v1.events_pb2 import SkuIssued
from windfall.errors import Refusal
from windfall.rpc import timestamp
from windfall.store import Key, Table, Tx
from windfall.wire import to_error_message

Order = TypeVar("Order", SkuOrder, DrawOrder)


def complete(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    keys = lock_orders(tx, sku_orders, orders)
    current = (tx.one(sku_orders, key) for key in keys)
    return [issue(tx, order) if order.state == "recorded" else order for order in current]


def start_cancelling(tx: Tx, refused: list[tuple[SkuOrder, Refusal]]) -> list[SkuOrder]:
    keys = lock_orders(tx, sku_orders, [order for order, _ in refused])
    errors = [to_error_message(refusal).SerializeToString() for _, refusal in refused]
    return [
        tx.put(sku_orders, tx.one(sku_orders, key).start_cancelling(error))
        for key, error in zip(keys, errors, strict=True)
    ]


def finish_cancelling(tx: Tx, undone: list[tuple[SkuOrder, int]]) -> list[SkuOrder]:
    keys = lock_orders(tx, sku_orders, [order for order, _ in undone])
    return [
        tx.put(sku_orders, tx.one(sku_orders, key).finish_cancelling(refunded))
        for key, (_, refunded) in zip(keys, undone, strict=True)
    ]


def issue(tx: Tx, order: SkuOrder) -> SkuOrder:
    """Add the order's draws to its quota, which must be locked."""
    quota = tx.one(quotas, order.owner).on(order.day).add(order.draws, order.per_day, order.per_month)
    tx.put(quotas, quota)
    event = SkuIssued(
        order_id=order.id,
        user_id=order.user_id,
        activity_id=order.activity_id,
        campaign=order.campaign,
        sku_id=order.sku_id,
        draws=order.draws,
        price=order.price,
        unit=order.unit,
        origin=order.origin,
        request_id=order.request_id,
        issue_time=timestamp(tx.now),
    )
    tx.emit(order.user_id, event)
    return tx.put(sku_orders, order.complete(quota_message(quota).SerializeToString()))


def lock_orders(tx: Tx, table: Table[Order], orders: Sequence[Order]) -> list[Key]:
    """Lock the orders' quotas, load the orders as they now are, and give their keys."""
    keys = [table.key_of(order) for order in orders]
    tx.lock(quotas, [order.owner for order in orders])
    tx.load(table, keys)
    return keys

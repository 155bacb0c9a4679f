"""What the transactions of every kind of SKU order share: making one, locking it, and cancelling it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.tables import entrants, purchases, quotas, sku_orders
from windfall.errors import Refusal
from windfall.store import Key, Tx
from windfall.values.lists import to_text
from windfall.values.prices import Price
from windfall.wire import to_error_message


class SkuOrderResult(NamedTuple):
    order: SkuOrder
    replayed: bool


def new_order(tx: Tx, key: Key, digest: int, sku_id: str, campaign: str, prices: Sequence[Price]) -> SkuOrder:
    """It gives nothing yet. The caller fills in the draws, the items or the tickets."""
    user_id, origin, operation, request_id = key
    (unit, price), *extras = prices or [Price("", 0)]
    return SkuOrder(
        user_id,
        origin,
        operation,
        request_id,
        digest,
        id=tx.new_id(),
        sku_id=sku_id,
        activity_id="",
        campaign=campaign,
        draws=0,
        per_day=0,
        per_month=0,
        price=price,
        unit=unit,
        limited=False,
        today_only=False,
        zone="UTC",
        day="",
        created_at=tx.now,
        tried_at=tx.now,
        extra_prices=to_text(extras),
    )


def lock_orders(tx: Tx, orders: list[SkuOrder]) -> Iterator[SkuOrder]:
    """Takes the locks that guard the orders. Each order is then given as it is when the caller comes to it,
    since a batch can change one order twice."""
    keys = list(map(sku_orders.key_of, orders))
    tx.lock(quotas, [order.quota_key for order in orders if order.activity_id])
    tx.lock(purchases, [order.purchases_key for order in orders if order.operation == "redeem"])
    tx.lock(entrants, [order.entrant_key for order in orders if order.operation == "enter"])
    tx.load(sku_orders, keys)
    return (tx.one(sku_orders, key) for key in keys)


def start_cancelling(tx: Tx, batch: list[tuple[SkuOrder, Refusal]]) -> list[SkuOrder]:
    orders = lock_orders(tx, [order for order, _ in batch])
    return [cancel_order(tx, order, refusal) for order, (_, refusal) in zip(orders, batch, strict=True)]


def cancel_order(tx: Tx, order: SkuOrder, refusal: Refusal) -> SkuOrder:
    if order.state == "recorded" and order.operation == "enter":
        entrant = tx.one(entrants, order.entrant_key)
        tx.put(entrants, entrant._replace(unpaid=entrant.unpaid - order.quantity, updated_at=tx.now))
    elif order.state == "recorded" and order.operation != "grant":
        tx.put(purchases, tx.one(purchases, order.purchases_key).add(-order.quantity, order.day))
    return tx.put(sku_orders, order.mark_cancelling(to_error_message(refusal).SerializeToString()))


def finish_cancelling(tx: Tx, batch: list[tuple[SkuOrder, list[int]]]) -> list[SkuOrder]:
    """Each order comes with what was refunded of each part of its price."""
    orders = lock_orders(tx, [order for order, _ in batch])
    return [
        tx.put(sku_orders, order.mark_cancelled(sum(refunded[:1]), sum(map(bool, refunded[1:]))))
        for order, (_, refunded) in zip(orders, batch, strict=True)
    ]

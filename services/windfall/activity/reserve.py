"""SKU stock, taken and put back under an order's id, so that each happens once."""

from windfall.activity.domain.orders import SkuOrder
from windfall.activity.domain.stock import Reservation
from windfall.activity.tables import reservations, stock
from windfall.errors import Outcome, SkuSoldOut
from windfall.store import Tx


def reserve(tx: Tx, orders: list[SkuOrder]) -> list[Outcome[Reservation]]:
    _lock(tx, orders)
    return tx.each(orders, _reserve)


def release(tx: Tx, orders: list[SkuOrder]) -> list[Outcome[Reservation]]:
    _lock(tx, orders)
    return tx.each(orders, _release)


def _lock(tx: Tx, orders: list[SkuOrder]) -> None:
    tx.lock(stock, [(order.sku_id,) for order in orders])
    tx.load(reservations, [(order.id,) for order in orders])


def _reserve(tx: Tx, order: SkuOrder) -> Reservation:
    known = tx.get(reservations, (order.id,))
    if known is None:
        tx.put(stock, tx.one(stock, (order.sku_id,)).take())
        return tx.add(reservations, Reservation(order.id, order.sku_id, "held"))
    if known.state == "released":
        raise SkuSoldOut(sku_id=order.sku_id)  # the order is cancelled already, and keeps its first reason
    return known


def _release(tx: Tx, order: SkuOrder) -> Reservation:
    known = tx.get(reservations, (order.id,))
    if known and known.state == "held":
        tx.put(stock, tx.one(stock, (order.sku_id,)).put_back())
    return tx.put(reservations, Reservation(order.id, order.sku_id, "released"))

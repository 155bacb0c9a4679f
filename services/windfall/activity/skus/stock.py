"""The steps that take and give back the stock of a SKU or an item. Each is keyed, so it happens once."""

from functools import lru_cache

from windfall.activity.domain.refunds import Refund
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.domain.stock import SkuStock
from windfall.activity.tables import reservations, stock
from windfall.errors import Outcome, SkuSoldOut
from windfall.raffle.domain.release import Release, Supply
from windfall.raffle.domain.reservations import Reservation
from windfall.raffle.releases import RELEASE_JSON
from windfall.store import Tx, metric_label
from windfall.values import Micros


def supply_of(row: SkuStock) -> Supply | None:
    return None if row.total is None else Supply(row.total, _parse_pace(row.pace) if row.pace else None)


@lru_cache(maxsize=1024)
def _parse_pace(pace: str) -> Release | None:
    return RELEASE_JSON.validate_json(pace)


def available(row: SkuStock, now: Micros) -> int | None:
    """What is left and has been released. None if there is no limit."""
    return supply.available(row.taken, now) if (supply := supply_of(row)) else None


@metric_label("reserve")
def reserve_stock(tx: Tx, orders: list[SkuOrder]) -> list[Outcome[Reservation]]:
    _lock_stock(tx, [(order.sku_id, order.id) for order in orders])
    return tx.each(orders, _reserve_units)


def _reserve_units(tx: Tx, order: SkuOrder) -> Reservation:
    reservation = tx.get(reservations, (order.id,))
    if reservation is None:
        before = tx.one(stock, (order.sku_id,))
        tx.put(stock, before.take(order.quantity, available(before, tx.now)))
        return tx.add(reservations, Reservation(order.id, order.sku_id, "held", tx.now, order.quantity))
    if reservation.state == "released":
        raise SkuSoldOut(sku_id=order.sku_id)  # the order is cancelled already, and keeps its first reason
    return reservation


@metric_label("release")
def release_stock(tx: Tx, orders: list[SkuOrder]) -> list[Outcome[Reservation]]:
    _lock_stock(tx, [(order.sku_id, order.id) for order in orders])
    return tx.each(orders, _release_units)


def _release_units(tx: Tx, order: SkuOrder) -> Reservation:
    reservation = tx.get(reservations, (order.id,))
    if reservation and reservation.state == "held":
        tx.put(stock, tx.one(stock, (order.sku_id,)).put_back(reservation.units))
    return tx.put(reservations, Reservation(order.id, order.sku_id, "released", tx.now, order.quantity))


@metric_label("restock")
def restock_units(tx: Tx, given_back: list[Refund]) -> list[None]:
    _lock_stock(tx, [(each.sku_id, each.win_id) for each in given_back])
    for refund in given_back:
        if tx.get(reservations, (refund.win_id,)) is None:
            tx.put(stock, tx.one(stock, (refund.sku_id,)).put_back(1))
            tx.add(reservations, Reservation(refund.win_id, refund.sku_id, "held", tx.now, units=-1))
    return [None] * len(given_back)


def _lock_stock(tx: Tx, ids: list[tuple[str, str]]) -> None:
    tx.lock(stock, [(sku_id,) for sku_id, _ in ids])
    tx.load(reservations, [(reservation_id,) for _, reservation_id in ids])

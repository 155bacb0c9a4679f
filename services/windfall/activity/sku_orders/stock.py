"""The steps that take and give back the stock of a SKU or an item. Each is keyed, so it happens once."""

from functools import lru_cache

from windfall.activity.domain.refunds import Refund
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.domain.stock import SkuStock, too_few
from windfall.activity.tables import reservations, stock
from windfall.errors import Outcome, SkuSoldOut
from windfall.raffle.domain.release import Release, Supply
from windfall.raffle.domain.reservations import Reservation
from windfall.raffle.releases import RELEASE_JSON
from windfall.runtime import App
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


async def hold_stock(app: App, order: SkuOrder) -> None:
    await _reserve(app, order, Reservation(order.id, order.sku_id, "held", units=order.quantity))


async def release_stock(app: App, order: SkuOrder) -> None:
    await _reserve(app, order, Reservation(order.id, order.sku_id, "released", units=order.quantity))


async def restock_unit(app: App, refund: Refund) -> None:
    await _reserve(app, refund, Reservation(refund.win_id, refund.sku_id, "held", units=-1))


async def _reserve(app: App, cause: SkuOrder | Refund, wanted: Reservation) -> None:
    """A shared stock is the strategy service's, because it commits with the prizes that draw on it."""
    is_release = wanted.state == "released"
    if cause.limited:
        await app.store.catalog.write(release_units if is_release else reserve_units, wanted, critical=True)
    if cause.stock_id:
        reply = await app.peers.strategy.reserve_stock(
            stock_id=cause.stock_id, reservation_id=wanted.order_id, units=wanted.units, release=is_release
        )
        if not (is_release or reply.held):
            why = "not_released" if reply.left >= wanted.units else "sold_out"
            raise too_few(wanted.sku_id, reply.available, why)


@metric_label("reserve")
def reserve_units(tx: Tx, wanted: list[Reservation]) -> list[Outcome[None]]:
    tx.lock(stock, ((each.sku_id,) for each in wanted))
    tx.load(reservations, map(reservations.key_of, wanted))
    return tx.each(wanted, _store_reservation)


@metric_label("release")
def release_units(tx: Tx, wanted: list[Reservation]) -> list[Outcome[None]]:
    return reserve_units(tx, wanted)


def _store_reservation(tx: Tx, wanted: Reservation) -> None:
    row, before = tx.one(stock, (wanted.sku_id,)), tx.get(reservations, (wanted.order_id,))
    if wanted.replaces(before):
        tx.put(stock, row.take(wanted.units_beyond(before), available(row, tx.now)))
        (tx.put if before else tx.add)(reservations, wanted._replace(updated_at=tx.now))
    elif before and before.state != wanted.state:
        raise SkuSoldOut(sku_id=wanted.sku_id)  # the order is cancelled already, and keeps its first reason

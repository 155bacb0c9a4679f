"""Holding units of a shared stock for an order of the shop, and releasing them."""

from windfall.errors import NotFound, Outcome
from windfall.raffle.domain.reservations import Reservation
from windfall.store import Tx
from windfall.strategy.tables import StockRow, reservations, shared_key, stock


def reserve_shared(tx: Tx, wanted: list[Reservation]) -> list[Outcome[tuple[bool, StockRow]]]:
    """Returns whether each is held, and its stock afterwards."""
    tx.lock(stock, (shared_key(each.sku_id) for each in wanted))
    tx.load(reservations, map(reservations.key_of, wanted))
    return tx.each(wanted, _reserve)


def _reserve(tx: Tx, wanted: Reservation) -> tuple[bool, StockRow]:
    row, before = tx.get(stock, shared_key(wanted.sku_id)), tx.get(reservations, (wanted.order_id,))
    if row is None:
        raise NotFound(kind="stock", id=wanted.sku_id)
    if before and not wanted.replaces(before):
        return before.state == "held", row
    if wanted.held > (row.available(tx.now) or 0):
        return False, row
    tx.put(reservations, wanted._replace(updated_at=tx.now))
    return wanted.state == "held", tx.put(stock, row._replace(taken=row.taken + wanted.units_beyond(before)))

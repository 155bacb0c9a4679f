"""The units of a stock that an order holds. A SKU's, an item's and a shared stock all keep these."""

from typing import Literal, NamedTuple

from windfall.values import Micros


class Reservation(NamedTuple):
    """One order's units of stock. The row is kept after its release, so a late retry can't take more.

    A unit that a buyer gives back has a row of its own, under its win's id, with -1 units.
    """

    order_id: str
    sku_id: str  # or the id of a shared stock
    state: Literal["held", "released"]
    updated_at: Micros = 0  # release 0.1.0 does not set it
    units: int = 1

    @property
    def held(self) -> int:
        return self.units if self.state == "held" else 0

    def replaces(self, stored: "Reservation | None") -> bool:
        """Not if it repeats the stored one, or comes after its release."""
        return stored is None or stored.state not in ("released", self.state)

    def units_beyond(self, stored: "Reservation | None") -> int:
        """What storing it takes from the stock. That is negative if it gives units back."""
        return self.held - (stored.held if stored else 0)

"""The stock of a SKU or of an item."""

from typing import NamedTuple, Self

from windfall.errors import ItemSoldOut, SkuSoldOut, StockBelowTaken


def item_key(item_id: str) -> str:
    """What stands for an item wherever a SKU's id does. It starts with a space, which no id can."""
    return f" {item_id}"


def is_item_key(sku_id: str) -> bool:
    return sku_id.startswith(" ")


_SHORTAGES = {"sold_out": "left", "not_released": "on sale until more is released", "no_codes": "codes left"}


def too_few(key: str, available: int, why: str) -> ItemSoldOut:
    item_id = key.strip()
    message = f"item {item_id!r} has {available} {_SHORTAGES[why]}"
    return ItemSoldOut(message, item_id=item_id, why=why, left=available)


class SkuStock(NamedTuple):
    """Every SKU has this row, even an unlimited one, because it also ties the SKU's id to its activity."""

    sku_id: str
    activity_id: str
    total: int | None = None
    taken: int = 0
    pace: str | None = None  # an item's `Release`, as JSON

    @property
    def left(self) -> int | None:
        return None if self.total is None else self.total - self.taken

    def with_total(self, total: int | None) -> Self:
        if total is not None and total < self.taken:
            raise StockBelowTaken(id=self.sku_id.strip(), stock=total, taken=self.taken)
        return self._replace(total=total)

    def take(self, units: int, available: int | None) -> Self:
        """A negative number puts units back."""
        self.require(units, available)
        return self._replace(taken=self.taken + units)

    def require(self, units: int, available: int | None) -> None:
        """`available` is what has been released of what is left."""
        if available is None or available >= units:
            return
        if not is_item_key(self.sku_id):
            raise SkuSoldOut(sku_id=self.sku_id)
        raise too_few(self.sku_id, available, "not_released" if (self.left or 0) >= units else "sold_out")

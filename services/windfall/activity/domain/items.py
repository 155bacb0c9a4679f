"""An item of the shop, and whether a user may buy it now. Redeem obeys this, and ListItems shows it."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.sku_orders import Purchases
from windfall.errors import ItemNotForSale, LimitExceeded
from windfall.values import Micros
from windfall.values.periods import CapPeriod
from windfall.values.prices import Price, require_price
from windfall.values.segments import require_segment


class ItemAward(NamedTuple):
    """An item's award, as it was when the item was put."""

    item_id: str
    body: bytes


class ItemSpec(NamedTuple):
    id: str
    campaign: str
    prices: tuple[Price, ...]
    is_open: bool
    begins: Micros | None
    ends: Micros | None
    limits: Mapping[CapPeriod, int]  # the longest period first
    zone: ZoneInfo
    audience: tuple[str, ...] = ()
    stock_id: str = ""

    def why_not_on_sale(self, now: Micros) -> str | None:
        if not self.is_open:
            return "closed"
        if self.begins is not None and now < self.begins:
            return "not_begun"
        return "ended" if self.ends is not None and now >= self.ends else None

    def require_on_sale(self, now: Micros) -> None:
        if why := self.why_not_on_sale(now):
            raise ItemNotForSale(item_id=self.id, why=why)

    def require_for(self, segments: Collection[str]) -> None:
        require_segment("item", self.id, self.audience, segments)

    def require_price(self, expected: Sequence[Price]) -> None:
        require_price("item", self.id, self.prices, expected)

    def purchases_left(self, bought: Purchases) -> int | None:
        return min(
            (max(limit - bought.within(period), 0) for period, limit in self.limits.items()), default=None
        )

    def require_within_limits(self, bought: Purchases, quantity: int) -> None:
        """The refusal names the limit that lasts longest."""
        for period, limit in self.limits.items():
            if bought.within(period) + quantity > limit:
                span = "" if period == CapPeriod.EVER else f" in a {period}"
                raise LimitExceeded(what=f"purchases of {self.id!r}{span}", limit=limit)


def amount_of(win_id: str, least: int, most: int) -> int:
    """What a credit award pays. An order's id is random, so this is too, and it is the same each time."""
    return least + int.from_bytes(hashlib.sha256(win_id.encode()).digest()) % (most - least + 1)

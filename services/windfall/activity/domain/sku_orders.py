"""A SKU order, which is a grant, an exchange, the redemption of an item or a lottery's entry, and its states.

recorded ──► completed
   └───────► cancelling ──► cancelled

The saga reserves stock and spends credit while the order is `recorded`. Both steps are idempotent, so neither
needs a state. An order leaves `recorded` only once, so a user never keeps both the draws and the credit.
"""

from datetime import date
from typing import Any, Literal, NamedTuple, Self

from windfall.values import Micros
from windfall.values.lists import from_text
from windfall.values.periods import CapPeriod
from windfall.values.prices import Price, share_of
from windfall.values.win_ids import redeemed_win_id

SkuOperation = Literal["grant", "exchange", "redeem", "enter"]

_CALENDAR = CapPeriod.DAY, CapPeriod.WEEK, CapPeriod.MONTH


def payment_id(order_id: str, position: int) -> str:
    """The request id of the Spend of one part of an order's price, and of the Refund that undoes it."""
    return f"exchange:{order_id}:{position}" if position else f"exchange:{order_id}"


class Purchases(NamedTuple):
    """What a user has bought of one SKU or item, less what was cancelled or given back.

    For an item, it also counts the latest day, week and month in which they bought one.
    """

    user_id: str
    sku_id: str
    bought: int = 0
    day: str = ""
    in_day: int = 0
    in_week: int = 0
    in_month: int = 0

    def within(self, period: CapPeriod) -> int:
        return self.bought if period == CapPeriod.EVER else int(getattr(self, f"in_{period}"))

    def as_of(self, day: str) -> Self:
        """It never goes back, so a slow clock can't reopen yesterday."""
        if day <= self.day:
            return self
        ended: dict[str, Any] = {f"in_{period}": 0 for period in _CALENDAR if not self._is_in(period, day)}
        return self._replace(day=day, **ended)

    def add(self, count: int, day: str) -> Self:
        """A negative count gives back what was bought on that day, in those of its periods that go on."""
        counts: dict[str, Any] = {
            f"in_{period}": self.within(period) + count for period in _CALENDAR if self._is_in(period, day)
        }
        return self._replace(bought=self.bought + count, **counts)

    def _is_in(self, period: CapPeriod, day: str) -> bool:
        return bool(self.day) and period.span(date.fromisoformat(day)) == period.span(
            date.fromisoformat(self.day)
        )


class SkuOrder(NamedTuple):
    user_id: str
    origin: str
    operation: SkuOperation
    request_id: str
    digest: int
    id: str
    sku_id: str
    activity_id: str
    campaign: str
    draws: int
    per_day: int
    per_month: int
    price: int
    unit: str
    limited: bool  # it must reserve stock
    today_only: bool
    zone: str
    day: str  # the day it was recorded or, once it is completed, the day its draws were added
    created_at: Micros
    tried_at: Micros | None  # when it was recorded or last resumed by the recovery worker; None once finished
    state: Literal["recorded", "completed", "cancelling", "cancelled"] = "recorded"
    answer: bytes = b""  # for replays: the Quota that it left, or the Error that cancelled it
    refunded: int = 0
    revoked: int | None = None  # how many draws, or units of an item, were taken back; None until then
    revoked_per_day: int = 0
    revoked_per_month: int = 0
    revoked_at: Micros = 0  # release 0.1.0 leaves it 0
    quantity: int = 1  # of an item, or of tickets. Its prices are for them all.
    extra_prices: str | None = None
    extras_refunded: int = 0  # how many of those its cancellation found paid. They are paid in order.
    award: bytes | None = None  # what each unit of an item gives
    stock_id: str = ""  # the shared stock that it must reserve, in place of the item's own

    @property
    def quota_key(self) -> tuple[str, str]:
        """The key of the quota whose lock guards this order."""
        return self.user_id, self.activity_id

    @property
    def purchases_key(self) -> tuple[str, str]:
        """The lock on this row guards a redemption, which has no quota."""
        return self.user_id, self.sku_id

    @property
    def entrant_key(self) -> tuple[str, str]:
        """The lock on this row guards a lottery's entry."""
        return self.sku_id.strip(), self.user_id

    @property
    def prices(self) -> list[Price]:
        return [Price(self.unit, self.price), *from_text(Price, self.extra_prices)] if self.price else []

    @property
    def win_ids(self) -> list[str]:
        return [redeemed_win_id(self.id, number) for number in range(self.quantity)]

    def prices_of(self, count: int) -> list[Price]:
        """The share of the price that is for this many of its draws, or of its units."""
        return share_of(self.prices, count, self.draws or self.quantity)

    def mark_completed(self, day: str, quota: bytes) -> Self:
        assert self.state == "recorded"
        return self._replace(state="completed", day=day, answer=quota, tried_at=None)

    def mark_cancelling(self, error: bytes) -> Self:
        return self._replace(state="cancelling", answer=error) if self.state == "recorded" else self

    def mark_cancelled(self, refunded: int, extras_refunded: int = 0) -> Self:
        if self.state != "cancelling":
            return self
        return self._replace(
            state="cancelled", refunded=refunded, extras_refunded=extras_refunded, tried_at=None
        )

"""A SKU order, which is a grant or an exchange, and its states.

recorded ──► completed
   └───────► cancelling ──► cancelled

The saga reserves stock and spends credit while the order is `recorded`. Both steps are idempotent, so neither
needs a state. An order leaves `recorded` only once, so a user never keeps both the draws and the credit.
"""

from typing import Literal, NamedTuple, Self

from windfall.values import Micros

SkuOperation = Literal["grant", "exchange"]


def payment_id(order_id: str) -> str:
    """The request id of an exchange's Spend, and of its Refund."""
    return f"exchange:{order_id}"


class Purchases(NamedTuple):
    """A user's exchanges of one SKU that have not been cancelled."""

    user_id: str
    sku_id: str
    bought: int = 0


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
    revoked: int | None = None  # how many draws RevokeDraws or a refund took back; None until then
    revoked_per_day: int = 0
    revoked_per_month: int = 0
    revoked_at: Micros = 0  # release 0.1.0 leaves it 0

    @property
    def quota_key(self) -> tuple[str, str]:
        """The key of the quota whose lock guards this order."""
        return self.user_id, self.activity_id

    @property
    def payment_id(self) -> str:
        return payment_id(self.id)

    def price_of(self, draws: int) -> int:
        """Their share of the price, rounded down."""
        return self.price * draws // self.draws if draws else 0

    def mark_completed(self, day: str, quota: bytes) -> Self:
        assert self.state == "recorded"
        return self._replace(state="completed", day=day, answer=quota, tried_at=None)

    def mark_cancelling(self, error: bytes) -> Self:
        return self._replace(state="cancelling", answer=error) if self.state == "recorded" else self

    def mark_cancelled(self, refunded: int) -> Self:
        if self.state != "cancelling":
            return self
        return self._replace(state="cancelled", refunded=refunded, tried_at=None)

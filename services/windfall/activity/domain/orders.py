"""A SKU order: a grant or an exchange.

recorded ──► completed
   └───────► cancelling ──► cancelled

Stock is reserved and credit is spent while it is recorded. Both steps can be repeated, so neither needs a
state. Only one of the two ways out can win, so a user never keeps both the draws and the credit.
"""

from typing import Literal, NamedTuple, Self

from windfall.values import Micros

Operation = Literal["grant", "exchange"]


class Purchases(NamedTuple):
    """A user's exchanges of one SKU that have not been cancelled."""

    user_id: str
    sku_id: str
    bought: int = 0


class SkuOrder(NamedTuple):
    user_id: str
    origin: str
    operation: Operation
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
    day: str  # on which it was recorded or, once it is completed, its draws were added
    created_at: Micros
    tried_at: Micros | None  # when someone last set out to finish it; None once finished
    state: Literal["recorded", "completed", "cancelling", "cancelled"] = "recorded"
    answer: bytes = b""  # for replays: the Quota that it left, or the Error that cancelled it
    refunded: int = 0
    revoked: int | None = None  # the draws that a reversal took back; None if none has tried
    revoked_per_day: int = 0
    revoked_per_month: int = 0

    @property
    def owner(self) -> tuple[str, str]:
        """The key of the quota whose lock guards this order."""
        return self.user_id, self.activity_id

    @property
    def payment_id(self) -> str:
        """The request id of its Spend, and of its Refund."""
        return f"exchange:{self.id}"

    def complete(self, day: str, quota: bytes) -> Self:
        assert self.state == "recorded"
        return self._replace(state="completed", day=day, answer=quota, tried_at=None)

    def start_cancelling(self, error: bytes) -> Self:
        return self._replace(state="cancelling", answer=error) if self.state == "recorded" else self

    def finish_cancelling(self, refunded: int) -> Self:
        if self.state != "cancelling":
            return self
        return self._replace(state="cancelled", refunded=refunded, tried_at=None)

"""Make-up check-ins: which missed days a user may fill, and the record of each attempt."""

from datetime import date
from typing import Literal, NamedTuple

from windfall.rebate.domain.caps import Cap
from windfall.values import Micros

MAX_DAYS_BACK = 62
MAKE_UPS = " make-ups"  # in place of a cap's unit. It starts with a space, which no unit can.


class MakeUpTerms(NamedTuple):
    price: int
    unit: str
    cap: Cap
    within_days: int


class MakeUp(NamedTuple):
    """The saga's row. It is recorded, and then either paid and completed, or refused."""

    user_id: str
    origin: str
    request_id: str
    digest: int
    id: str  # also of the order that it makes
    behavior: str
    day: str
    occurred_at: Micros
    rebate_id: str  # the one whose terms it is on
    campaign: str
    unit: str
    price: int
    span: str  # the period of the limit that it counts against
    number: int  # its place among the make-ups of that period, from 1
    allowed: int  # the limit then
    # The rules that were open to its user, one on each line. Closing one doesn't cheat the payer.
    rule_ids: str
    created_at: Micros
    updated_at: Micros
    tried_at: Micros | None  # None once it is finished
    state: Literal["recorded", "completed", "refused"] = "recorded"
    failure: bytes = b""

    @property
    def missed_day(self) -> date:
        return date.fromisoformat(self.day)

    @property
    def claim_key(self) -> tuple[str, str, str]:
        return self.user_id, self.behavior, self.day

    @property
    def usage_key(self) -> tuple[str, str, str, str]:
        return self.user_id, self.rebate_id, self.span, MAKE_UPS


class DayClaim(NamedTuple):
    """Names the one make-up that may pay for a day, or has. A refusal removes it."""

    user_id: str
    behavior: str
    day: str
    origin: str
    request_id: str

"""A draw order fixes all that its draws depend on, so whoever finishes it gets the same results."""

import re
from typing import Literal, NamedTuple, Self

from windfall.sharding import SLOTS
from windfall.values import Micros

MAX_DRAWS_PER_ORDER = 100

_DRAW_ID = re.compile(r"(([0-9a-f]{3})[0-9a-f]{32})-(0|[1-9][0-9]?)")


class DrawOrder(NamedTuple):
    """One Draw request. Its results are kept in its own row, however many draws it holds."""

    user_id: str
    origin: str
    request_id: str
    digest: int
    id: str
    activity_id: str
    campaign: str
    strategy_id: str
    version: int
    first_number: int
    draws: int
    free: int  # how many of them were the day's free draws
    today_only: int  # and how many were from today-only SKUs
    capped: bool  # they count against the activity's draw cap
    budgeted: bool  # its credit prizes count against its campaign's budget
    day: str
    earlier_today: int
    created_at: Micros
    tried_at: Micros | None  # when someone last set out to finish it; None once finished
    state: Literal["recorded", "finished"] = "recorded"
    results: bytes = b""  # the strategy's RollResponse

    @property
    def owner(self) -> tuple[str, str]:
        """The key of the quota whose lock guards this order."""
        return self.user_id, self.activity_id

    @property
    def last_number(self) -> int:
        return self.first_number + self.draws - 1

    def draw_id(self, place: int) -> str:
        return f"{self.id}-{place}"

    def finish(self, results: bytes) -> Self:
        return self._replace(state="finished", results=results, tried_at=None)


class Fence(NamedTuple):
    """No order may be recorded under this version of the strategy, or an older one."""

    strategy_id: str
    version: int = 0


class Tally(NamedTuple):
    strategy_id: str
    version: int
    picker: int
    candidate_id: str
    prize_id: str
    stripe: int
    draws: int


class Address(NamedTuple):
    slot: int
    order_id: str
    place: int


def order_id(slot: int, unique: str) -> str:
    """It starts with its user's slot, so a draw can be found by its id alone."""
    return f"{slot:03x}{unique}"


def address_of(draw_id: str) -> Address | None:
    parts = _DRAW_ID.fullmatch(draw_id)
    if parts is None or int(parts[2], 16) >= SLOTS:
        return None
    return Address(int(parts[2], 16), parts[1], int(parts[3]))

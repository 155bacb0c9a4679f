"""Draw orders, the ids of their draws, and the rows that fence and count a strategy version's draws."""

import re
from typing import Literal, NamedTuple, Self

from windfall.sharding import SLOTS
from windfall.values import Micros

MAX_DRAWS_PER_ORDER = 100

_DRAW_ID = re.compile(r"(([0-9a-f]{3})[0-9a-f]{32})-(0|[1-9][0-9]?)")


class DrawOrder(NamedTuple):
    """One Draw request and its results. It fixes all that its draws depend on, so every roll of it agrees."""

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
    earlier_today: int  # how many draws the user had already made that day
    created_at: Micros
    tried_at: Micros | None  # when it was recorded or last resumed by the recovery worker; None once finished
    state: Literal["recorded", "finished"] = "recorded"
    results: bytes = b""  # the strategy's RollResponse
    began_at: Micros = 0  # just before it read the limits that it was made under; 0 from release 0.1.0
    segment: str = ""  # the one that chose its strategy, or else let its user in

    @property
    def quota_key(self) -> tuple[str, str]:
        """The key of the quota whose lock guards this order."""
        return self.user_id, self.activity_id

    @property
    def last_number(self) -> int:
        return self.first_number + self.draws - 1

    @property
    def draw_ids(self) -> list[str]:
        return [self.draw_id(index) for index in range(self.draws)]

    def draw_id(self, index: int) -> str:
        return f"{self.id}-{index}"

    def mark_finished(self, results: bytes) -> Self:
        return self._replace(state="finished", results=results, tried_at=None)


class VersionFence(NamedTuple):
    """No order may be recorded under this version of the strategy, or an older one."""

    strategy_id: str
    version: int = 0


class DrawTally(NamedTuple):
    """How many of a version's draws came out one way. The count is spread over several stripes."""

    strategy_id: str
    version: int
    picker: int
    candidate_id: str
    prize_id: str
    stripe: int
    draws: int


class DrawAddress(NamedTuple):
    """Where a draw is stored."""

    slot: int
    order_id: str
    index_in_order: int


def make_order_id(slot: int, unique: str) -> str:
    """The id starts with the user's slot, so that a draw can be found by its id alone."""
    return f"{slot:03x}{unique}"


def parse_draw_id(draw_id: str) -> DrawAddress | None:
    parts = _DRAW_ID.fullmatch(draw_id)
    if parts is None or int(parts[2], 16) >= SLOTS:
        return None
    return DrawAddress(int(parts[2], 16), parts[1], int(parts[3]))

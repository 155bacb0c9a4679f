"""What goes into a draw, what it can win, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from types import MappingProxyType
from typing import NamedTuple

MAX_DRAW_NUMBER = 10**15
MAX_COUNT = 1_000_000  # of draws in a day, of draws since a win, and of wins

RuleState = Mapping[str, int]
"""Named counters that follow a user from draw to draw in one activity, across versions."""

NO_STATE: RuleState = MappingProxyType({})

InStock = Callable[[str], bool]
"""Whether one unit of this award can be won now. It only looks: the caller takes the stock afterwards."""

WithinBudget = Callable[[str, int], bool]
"""Whether the budget can pay this amount of this award. It only looks: the caller charges it afterwards."""


class Draw(NamedTuple):
    """Everything that the rules may know, apart from stock and budgets."""

    activity_id: str
    user_id: str
    number: int  # which of the user's draws in the activity this is, from 1
    earlier_draws_today: int = 0
    state: RuleState = NO_STATE
    blacklisted: bool = False
    day: str = ""  # as YYYY-MM-DD, in the activity's zone


@dataclass(frozen=True, slots=True)
class Prize:
    """An award's entry in a plan. The amount of stock is kept outside the plan, because it can change."""

    id: str
    award_id: str
    weight: int = 0
    limited: bool = False
    tree: int | None = None  # an index into the plan's trees; with none, it is won whenever it is picked


NOTHING = Prize("windfall.nothing", "windfall.nothing")
"""What a draw wins when the budget has run out and the strategy has nothing else that it can give."""


@dataclass(frozen=True, slots=True)
class PayoutRange:
    """The range of amounts that a credit award pays."""

    min_amount: int
    max_amount: int
    unit: str

    @property
    def span(self) -> int:
        """How many different amounts it can pay."""
        return self.max_amount - self.min_amount + 1


class Availability(Enum):
    """Whether a prize can be won now, or else why not. The causes that last longest come first."""

    AVAILABLE = auto()
    SOLD_OUT = auto()
    OVER_BUDGET = auto()
    CAPPED = auto()
    UNRELEASED = auto()
    LOCKED = auto()
    RULED_OUT = auto()
    NO_DRAWS = auto()


class Picker(StrEnum):
    """What picked a draw's candidate prize."""

    BLACKLIST = "blacklist"
    PITY = "pity"
    MILESTONE = "milestone"
    ODDS = "odds"


class Decision(NamedTuple):
    """What a draw won, and the facts that decided it."""

    prize_id: str
    award_id: str
    amount: int
    picker: Picker
    candidate_id: str
    failed_rules: tuple[str, ...]
    stock_taken: bool
    sold_out: tuple[str, ...] = ()  # the awards that were out of stock
    over_budget: tuple[str, ...] = ()  # the awards that the budget could not pay

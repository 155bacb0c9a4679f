"""What goes into a draw, and what comes out."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

RuleState = Mapping[str, int]
"""Named counters that follow a user from draw to draw in one activity, across versions."""

NO_STATE: RuleState = MappingProxyType({})

InStock = Callable[[str], bool]
"""Whether one of this award can be won now. Whoever answers also takes it, if the result says so."""


Affords = Callable[[str, int], bool]
"""Whether the budget can pay this amount of a credit award. Whoever answers also charges the result."""


class Draw(NamedTuple):
    """All that the rules may know, apart from stock and budgets."""

    activity_id: str
    user_id: str
    number: int
    earlier_today: int = 0
    state: RuleState = NO_STATE
    blacklisted: bool = False


class Picker(StrEnum):
    """The link of the chain that picked a candidate."""

    BLACKLIST = "blacklist"
    PITY = "pity"
    MILESTONE = "milestone"
    ODDS = "odds"


class Result(NamedTuple):
    """What a draw won, and the facts that decided it."""

    prize_id: str
    award_id: str
    amount: int
    picker: Picker
    candidate_id: str
    failed_rules: tuple[str, ...]
    stock_taken: bool
    sold_out: tuple[str, ...] = ()  # the awards that stock said no to
    over_budget: tuple[str, ...] = ()  # and those that the budget did

"""Credit that expires. An account's balance is its lots, and the rest, which never expires."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from windfall.values import DAY, Micros
from windfall.values.expiry import Expiring, ExpiryRule

MAX_TIMES_SHOWN = 100
CALLER = "caller"  # the kind of all credit that a caller grants, whatever source it names
UNDOABLE_KINDS = ("rebate", "prize")  # a reversal or a void needs to know how much of these has expired


class UnitRules(NamedTuple):
    expiry: ExpiryRule | None = None
    grace: Micros = 0
    remind_before: Micros = 7 * DAY


RulesByUnit = Mapping[str, UnitRules]
NO_RULES = UnitRules()


class Portion(NamedTuple):
    """What one entry adds to a lot, or takes from it."""

    expires_at: Micros
    first_expiry: Micros  # the same, unless a grace period has extended it, or 0 if another user gave it
    campaign: str
    kind: str  # of the source that gave it
    amount: int


class Lot(NamedTuple):
    """What is left of an account's credit that has one time of expiry and one kind of source."""

    user_id: str
    unit: str
    expires_at: Micros
    first_expiry: Micros
    campaign: str
    kind: str
    amount: int
    due_at: Micros  # when the worker must next look: to send the reminder, and then to expire it

    @property
    def portion(self) -> Portion:
        return Portion._make(self[2:7])


class ExpiredLot(NamedTuple):
    """What has expired of a lot, less what undoings have since been let off for that."""

    user_id: str
    unit: str
    first_expiry: Micros
    campaign: str
    kind: str
    amount: int = 0


class Waiver(NamedTuple):
    """The part of a Reclaim that was not due, because it had expired."""

    user_id: str
    origin: str
    request_id: str
    unit: str
    first_expiry: Micros
    campaign: str
    kind: str
    amount: int
    created_at: Micros


def new_portions(parts: Iterable[Expiring], campaign: str, kind: str) -> list[Portion]:
    return [Portion(expires_at, expires_at, campaign, kind, amount) for expires_at, amount in sorted(parts)]


def with_grace(portions: Iterable[Portion], now: Micros, grace: Micros) -> list[Portion]:
    """For a Refund. What has expired and gets no grace keeps its time, and so expires at once. Credit gets
    grace only once, or a user could keep it for ever by buying what they never claim."""
    return sorted(
        each._replace(expires_at=now + grace)
        if grace and each.first_expiry == each.expires_at <= now
        else each
        for each in portions
    )


def by_time(portions: Iterable[Portion]) -> list[Expiring]:
    """For a message. Credit past the last time that fits is given that time, so it is never made to last."""
    amounts: Counter[Micros] = Counter()
    for portion in sorted(portions):
        is_full = len(amounts) == MAX_TIMES_SHOWN
        amounts[next(reversed(amounts)) if is_full else portion.expires_at] += portion.amount
    return [Expiring(*each) for each in amounts.items()]

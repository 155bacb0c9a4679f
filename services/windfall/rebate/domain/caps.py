"""Caps: the most that one user can earn from a rule in a period."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import NamedTuple, TypeAlias

from windfall.values.periods import CapPeriod

MAX_CAPS = 10

UsageKey: TypeAlias = tuple[str, str, str, str]
"""A user, a rebate, a span and a unit."""


class Usage(NamedTuple):
    user_id: str
    rebate_id: str
    span: str
    unit: str
    used: int = 0


class Cap(NamedTuple):
    period: CapPeriod
    unit: str  # empty for a cap on the number of behaviours
    limit: int

    def usage_key(self, user_id: str, rebate_id: str, day: date) -> UsageKey:
        return user_id, rebate_id, self.period.span(day), self.unit


def apply_caps(
    limits: Mapping[UsageKey, int],
    used: Counter[UsageKey],
    earned: Iterable[tuple[str, int]],
    give: Callable[[int, int], bool],
) -> None:
    """Give what the caps allow of one behaviour's rewards, each a unit and an amount, and count it in `used`.

    `give` gets a reward's index and its amount, cut to fit, and says whether it was paid. A reward that is
    not credit has no unit, and only the caps on the number of behaviours withhold it.
    """

    def allowed(unit: str, amount: int) -> int:
        return min([amount, *(max(limit - used[key], 0) for key, limit in limits.items() if key[3] == unit)])

    def use(unit: str, amount: int) -> None:
        used.update({key: amount for key in limits if key[3] == unit})

    if not allowed("", 1):
        return
    has_paid = False
    for index, (unit, whole) in enumerate(earned):
        amount = allowed(unit, whole) if unit else whole
        if amount and give(index, amount):
            has_paid = True
            if unit:
                use(unit, amount)
    if has_paid:
        use("", 1)


def limits_on(caps: Iterable[Cap], user_id: str, rebate_id: str, day: date) -> dict[UsageKey, int]:
    """Of two caps on the same period and unit, the lower decides."""
    highest_first = sorted(caps, key=lambda cap: -cap.limit)
    return {cap.usage_key(user_id, rebate_id, day): cap.limit for cap in highest_first}


def periods_capped(caps: Iterable[Cap], unit: str) -> str:
    """The periods of the caps in one unit, as a reward stores them."""
    return " ".join(sorted({cap.period for cap in caps if cap.unit == unit}))

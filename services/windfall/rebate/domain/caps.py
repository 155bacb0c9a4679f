"""Caps: the most that one user can earn from a rule in a period."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from windfall.values.periods import CapPeriod

MAX_CAPS = 10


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

    def usage_key(self, user_id: str, rebate_id: str, day: date) -> tuple[str, str, str, str]:
        return user_id, rebate_id, self.period.span(day), self.unit


def periods_capped(caps: Iterable[Cap], unit: str) -> str:
    """The periods of the caps in one unit, as a reward stores them."""
    return " ".join(sorted({cap.period for cap in caps if cap.unit == unit}))

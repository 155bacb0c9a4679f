"""How a rule counts the days of a streak, and on which of them it gives a reward."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


@dataclass(frozen=True)
class StreakCounting:
    cycle: int = 0
    within_dates: bool = False
    within_month: bool = False

    def day_number(self, day: date, streak: int, since: date) -> int:
        """Which day of the rule's streak this is, or 0. No day before `since` counts."""
        first = max(since, day.replace(day=1)) if self.within_month else since
        number = max(min(streak, (day - first).days + 1), 0)
        return (number - 1) % self.cycle + 1 if self.cycle and number else number


class StreakDays(NamedTuple):
    when: str  # at, every or from_day
    number: int

    def includes(self, day_number: int) -> bool:
        if self.when == "every":
            return day_number > 0 and day_number % self.number == 0
        return day_number == self.number if self.when == "at" else day_number >= self.number

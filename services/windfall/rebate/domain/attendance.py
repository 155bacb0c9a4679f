"""A user's check-ins, and what one more does to their streak and to the month's count."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from windfall.rebate.domain.days import ONE_DAY, days_from
from windfall.values import Micros


class CheckedDay(NamedTuple):
    day: date
    occurred_at: Micros
    streak: int


class Attendance(NamedTuple):
    """The check-ins of some stretch of days. A month's count is right only if the stretch covers it."""

    days: Mapping[date, CheckedDay]

    @classmethod
    def of(cls, days: Iterable[CheckedDay]) -> "Attendance":
        return cls({each.day: each for each in days})

    def streak_on(self, day: date) -> int:
        return self.days[day].streak if day in self.days else 0

    def days_in_month(self, day: date, since: date = date.min) -> int:
        """Up to and including the day."""
        return sum(each in self.days for each in days_from(max(day.replace(day=1), since), day))

    def with_check_in(self, day: date, occurred_at: Micros) -> "Attendance":
        """The streak that starts on the next day, if there is one, becomes part of this day's."""
        streak = self.streak_on(day - ONE_DAY) + 1
        days = {**self.days, day: CheckedDay(day, occurred_at, streak)}
        while (day := day + ONE_DAY) in days:
            streak += 1
            days[day] = days[day]._replace(streak=streak)
        return Attendance(days)

    def since(self, day: date) -> list[CheckedDay]:
        return [each for each in self.days.values() if each.day >= day]


class NewCheckIn(NamedTuple):
    """Today's check-in, or a missed day's."""

    day: date
    before: Attendance
    after: Attendance

    @classmethod
    def on(cls, day: date, occurred_at: Micros, before: Attendance) -> "NewCheckIn":
        return cls(day, before, before.with_check_in(day, occurred_at))

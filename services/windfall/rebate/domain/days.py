"""Calendar days and streaks of them."""

from contextlib import suppress
from datetime import date, timedelta, tzinfo
from typing import NamedTuple

from windfall.errors import InvalidArgument
from windfall.values import Micros, to_datetime


class Streak(NamedTuple):
    last_day: date
    length: int


def day_of(time: Micros, zone: tzinfo) -> date:
    return to_datetime(time, zone).date()


def parse_day(field: str, text: str) -> date:
    with suppress(ValueError):
        day = date.fromisoformat(text)
        if day.isoformat() == text:  # fromisoformat also takes 20260101 and 2026-W01-4
            return day
    raise InvalidArgument(field=field, problem="must be a day, as YYYY-MM-DD")


def current_length(streak: Streak | None, today: date) -> int:
    """The streak's length as of today. A streak lasts until a whole day has been missed."""
    return streak.length if streak and today - streak.last_day <= timedelta(days=1) else 0


def extend_streak(streak: Streak | None, today: date) -> Streak:
    """The streak after a check-in today, given the one that ended on an earlier day."""
    return Streak(today, current_length(streak, today) + 1)

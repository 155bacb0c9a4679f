"""Calendar days and streaks of them."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from windfall.values import Micros, to_datetime, to_micros

ONE_DAY = timedelta(days=1)


class Streak(NamedTuple):
    last_day: date
    length: int


def day_of(moment: Micros, zone: tzinfo) -> date:
    return to_datetime(moment, zone).date()


def start_of(day: date, zone: tzinfo) -> Micros:
    return to_micros(datetime.combine(day, time.min, zone))


def days_from(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days=offset) for offset in range((last - first).days + 1))


def next_month(day: date) -> date:
    """Its first day."""
    return (day.replace(day=1) + timedelta(days=31)).replace(day=1)


def current_length(streak: Streak | None, today: date) -> int:
    """The streak's length as of today. A streak lasts until a whole day has been missed."""
    return streak.length if streak and today - streak.last_day <= ONE_DAY else 0

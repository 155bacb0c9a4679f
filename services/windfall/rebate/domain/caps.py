"""Caps: the most that one user can earn from a rule in a period."""

from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

MAX_CAPS = 10


class CapPeriod(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    EVER = "ever"

    def first_day(self, day: date) -> date:
        monday = day - timedelta(days=day.weekday())
        return {"day": day, "week": monday, "month": day.replace(day=1), "ever": date.min}[self]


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
        return user_id, rebate_id, f"{self.period} {self.period.first_day(day)}", self.unit

"""The spans of the calendar in which a user's rewards and purchases are limited."""

from datetime import date, timedelta
from enum import StrEnum


class CapPeriod(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    EVER = "ever"

    def first_day(self, day: date) -> date:
        monday = day - timedelta(days=day.weekday())
        return {"day": day, "week": monday, "month": day.replace(day=1), "ever": date.min}[self]

    def span(self, day: date) -> str:
        return f"{self} {self.first_day(day)}"

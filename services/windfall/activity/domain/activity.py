"""An activity's terms: when it is open, what day it is there, and what it offers."""

from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.errors import ActivityNotOpen
from windfall.values import Micros, to_datetime


class State(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"


class Sku(NamedTuple):
    id: str
    draws: int
    per_day: int
    per_month: int
    price: int = 0
    unit: str = ""


class Activity(NamedTuple):
    id: str
    campaign: str
    strategy_id: str
    state: State
    zone: ZoneInfo
    begins: Micros | None
    ends: Micros | None
    skus: dict[str, Sku]

    def why_shut(self, now: Micros) -> str | None:
        if self.state != State.OPEN:
            return self.state.value
        if self.begins is not None and now < self.begins:
            return "not_begun"
        if self.ends is not None and now >= self.ends:
            return "ended"
        return None

    def require_open(self, now: Micros) -> None:
        if why := self.why_shut(now):
            raise ActivityNotOpen(activity_id=self.id, why=why)

    def day(self, now: Micros) -> str:
        """The date here, as YYYY-MM-DD."""
        return to_datetime(now, self.zone).date().isoformat()

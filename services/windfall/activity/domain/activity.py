"""An activity's definition: when it is open, what day it is in its time zone, and its SKUs."""

from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.prices import Price
from windfall.activity.domain.quota import DailySpec
from windfall.errors import ActivityNotOpen
from windfall.values import Micros, to_datetime, to_micros


class ActivityState(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"


class SkuSpec(NamedTuple):
    id: str
    draws: int
    per_day: int
    per_month: int
    price: int = 0
    unit: str = ""
    today_only: bool = False
    purchase_limit: int | None = None
    extra_prices: tuple[Price, ...] = ()


class Pause(NamedTuple):
    activity_id: str
    reason: str
    origin: str
    created_at: Micros = 0


class ActivitySpec(NamedTuple):
    id: str
    campaign: str
    strategy_id: str
    state: ActivityState
    zone: ZoneInfo
    begins: Micros | None
    ends: Micros | None
    skus: dict[str, SkuSpec]
    daily: DailySpec
    draw_cap: int | None = None
    pause: Pause | None = None

    def why_shut(self, now: Micros) -> str | None:
        """Why it takes no draws or exchanges now, or None if it does."""
        if self.state != ActivityState.OPEN:
            return self.state.value
        if self.begins is not None and now < self.begins:
            return "not_begun"
        if self.ends is not None and now >= self.ends:
            return "ended"
        return "paused" if self.pause else None

    def require_open(self, now: Micros) -> None:
        if why := self.why_shut(now):
            raise ActivityNotOpen(activity_id=self.id, why=why)

    def day(self, now: Micros) -> str:
        return day_in(self.zone, now)

    def end_of(self, day: str) -> Micros:
        return to_micros(datetime.combine(date.fromisoformat(day) + timedelta(days=1), time(), self.zone))


def day_in(zone: ZoneInfo, now: Micros) -> str:
    """The date, as YYYY-MM-DD."""
    return to_datetime(now, zone).date().isoformat()

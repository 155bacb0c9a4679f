"""An activity's definition: when it is open, what day it is in its time zone, and its SKUs."""

from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from windfall.activity.domain.quota import DailySpec
from windfall.errors import ActivityNotOpen
from windfall.values import Micros, to_datetime, to_micros
from windfall.values.prices import Price
from windfall.values.segments import is_in, require_segment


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
    audience: tuple[str, ...] = ()

    @property
    def prices(self) -> tuple[Price, ...]:
        return Price(self.unit, self.price), *self.extra_prices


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
    audience: tuple[str, ...] = ()
    segment_odds: tuple[tuple[str, str], ...] = ()  # each segment with its strategy
    # `as_seen_by` sets these two.
    user_segments: frozenset[str] | None = None
    segment: str = ""

    def as_seen_by(self, segments: frozenset[str]) -> Self:
        """The activity for one user: with their segment's strategy, and shut if it is not for them."""
        choices = *self.segment_odds, *((each, self.strategy_id) for each in self.audience)
        segment, strategy_id = next((each for each in choices if each[0] in segments), ("", self.strategy_id))
        return self._replace(strategy_id=strategy_id, segment=segment, user_segments=segments)

    def why_shut(self, now: Micros) -> str | None:
        """Why it takes no draws or exchanges now, or None if it does."""
        if self.state != ActivityState.OPEN:
            return self.state.value
        if self.begins is not None and now < self.begins:
            return "not_begun"
        if self.ends is not None and now >= self.ends:
            return "ended"
        if self.user_segments is not None and not is_in(self.audience, self.user_segments):
            return "not_in_segment"
        return "paused" if self.pause else None

    def require_open(self, now: Micros) -> None:
        if (why := self.why_shut(now)) == "not_in_segment":
            require_segment("activity", self.id, self.audience, self.user_segments or ())
        if why:
            raise ActivityNotOpen(activity_id=self.id, why=why)

    def day(self, now: Micros) -> str:
        return day_in(self.zone, now)

    def end_of(self, day: str) -> Micros:
        return to_micros(datetime.combine(date.fromisoformat(day) + timedelta(days=1), time(), self.zone))


def day_in(zone: ZoneInfo, now: Micros) -> str:
    """The date, as YYYY-MM-DD."""
    return to_datetime(now, zone).date().isoformat()

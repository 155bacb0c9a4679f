"""When an activity is open, and what day it is in its time zone."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from windfall.activity.domain.activity import ActivitySpec, ActivityState
from windfall.activity.domain.quota import DailySpec
from windfall.errors import ActivityNotOpen

SPRING = ActivitySpec(
    "spring", "", "odds", ActivityState.OPEN, ZoneInfo("Asia/Shanghai"), 100, 200, {}, DailySpec()
)


def micros(text):
    return (datetime.fromisoformat(text) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


@pytest.mark.parametrize(("now", "why"), [(99, "not_begun"), (100, None), (199, None), (200, "ended")])
def test_the_window_holds_its_first_instant_and_not_its_last(now, why):
    assert SPRING.why_shut(now) == why


def test_a_window_may_have_no_ends():
    always = SPRING._replace(begins=None, ends=None)
    assert always.why_shut(0) is None
    assert always.why_shut(2**60) is None


@pytest.mark.parametrize("state", [ActivityState.DRAFT, ActivityState.CLOSED])
def test_only_an_open_activity_takes_draws(state):
    with pytest.raises(ActivityNotOpen) as refusal:
        SPRING._replace(state=state).require_open(150)
    assert refusal.value.metadata == {"activity_id": "spring", "why": state.value}


@pytest.mark.parametrize(
    ("zone", "instant", "day"),
    [
        ("Asia/Shanghai", "2026-01-31T15:59:59.6Z", "2026-01-31"),
        ("Asia/Shanghai", "2026-01-31T15:59:59.999999Z", "2026-01-31"),
        ("Asia/Shanghai", "2026-01-31T16:00:00Z", "2026-02-01"),
        ("Asia/Shanghai", "2026-01-31T23:59:00Z", "2026-02-01"),
        ("Asia/Shanghai", "2026-02-01T00:01:00Z", "2026-02-01"),
        ("America/New_York", "2026-03-08T04:59:59Z", "2026-03-07"),
        ("America/New_York", "2026-03-09T04:00:00Z", "2026-03-09"),  # the 8th has 23 hours
    ],
)
def test_days_follow_the_activitys_zone(zone, instant, day):
    assert SPRING._replace(zone=ZoneInfo(zone)).day(micros(instant)) == day

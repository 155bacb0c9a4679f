"""Calendar days and streaks."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from windfall.api.rebate.v1.rebate_pb2 import CheckInRequest
from windfall.errors import InvalidArgument
from windfall.fields import Fields
from windfall.rebate.domain.attendance import Attendance
from windfall.rebate.domain.days import Streak, current_length, day_of


def micros(text):
    return (datetime.fromisoformat(text) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


@pytest.mark.parametrize(
    ("zone", "time", "day"),
    [
        ("Asia/Shanghai", "2026-03-01T15:59:59.6Z", "2026-03-01"),
        ("Asia/Shanghai", "2026-03-01T15:59:59.999999Z", "2026-03-01"),
        ("Asia/Shanghai", "2026-03-01T16:00:00Z", "2026-03-02"),
        ("Asia/Shanghai", "2026-03-01T23:59:00Z", "2026-03-02"),
        ("Asia/Shanghai", "2026-03-02T00:01:00Z", "2026-03-02"),
        ("America/New_York", "2026-11-01T04:00:00Z", "2026-11-01"),  # a day of 25 hours
        ("America/New_York", "2026-11-02T04:59:59Z", "2026-11-01"),
    ],
)
def test_days_follow_the_zone(zone, time, day):
    assert day_of(micros(time), ZoneInfo(zone)).isoformat() == day


def test_a_day_is_read_from_its_one_spelling():
    assert Fields(CheckInRequest(expected_day="2028-02-29")).day("expected_day") == date(2028, 2, 29)


@pytest.mark.parametrize("text", ["20260101", "2026-W01-4", "2026-1-1", "2026-02-29", " 2026-01-01", "today"])
def test_other_spellings_are_refused(text):
    with pytest.raises(InvalidArgument) as refusal:
        Fields(CheckInRequest(expected_day=text)).day("expected_day")
    assert refusal.value.metadata["field"] == "expected_day"


@pytest.mark.parametrize(("today", "length"), [("2026-12-31", 5), ("2027-01-01", 5), ("2027-01-02", 0)])
def test_a_streak_lasts_until_a_whole_day_is_missed(today, length):
    assert current_length(Streak(date(2026, 12, 31), 5), date.fromisoformat(today)) == length


@seed(1)
@given(st.lists(st.integers(0, 30), min_size=1, unique=True))
def test_a_streak_counts_the_days_in_a_row_in_whatever_order_they_are_filled(offsets):
    attendance, first = Attendance({}), date(2028, 2, 15)
    for offset in offsets:
        attendance = attendance.with_check_in(first + timedelta(days=offset), 0)
    for offset in offsets:
        last_missed = max(set(range(-1, offset)) - set(offsets))
        assert attendance.streak_on(first + timedelta(days=offset)) == offset - last_missed

"""Days, months and windows, on a clock that stands still."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.harness.activities import Fair
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import ActivityNotOpen, QuotaExhausted


def stopped_by(fair, user, count=1):
    with pytest.raises(QuotaExhausted) as refusal:
        fair.draw(user, count)
    return refusal.value.metadata["limit"]


def test_shanghais_day_ends_at_16_00_utc_and_not_at_midnight_utc(suite):
    fair, clock = Fair(suite, draws=10, per_day=1), suite.clock
    user = fair.player()
    with clock.stopped(at=clock.next("15:59:59.6")):
        fair.draw(user)
        assert stopped_by(fair, user) == "day"
        clock.jump_to(clock.next("16:00:00"))
        assert fair.quota(user).day_left == 1
        clock.jump_to(clock.next("23:59:00"))
        fair.draw(user)
        clock.jump_to(clock.next("00:01:00"))
        assert stopped_by(fair, user) == "day"
    assert len({draw.day for draw in fair.draws(user)}) == 2


def test_draws_a_moment_apart_can_fall_on_two_days_of_the_activitys_zone(suite):
    fair, clock, zone = Fair(suite, draws=10, per_day=1), suite.clock, ZoneInfo("America/New_York")
    fair.put(timezone=zone.key)
    user = fair.player()
    with clock.stopped(at=clock.next("23:59:59.6", zone)):
        today = clock.now().astimezone(zone).date()
        fair.draw(user)
        clock.advance(milliseconds=400)
        fair.draw(user)
    assert [draw.day for draw in fair.draws(user)] == [str(today + timedelta(days=1)), str(today)]


def test_the_months_cap_lifts_with_the_month_and_the_total_never(suite):
    fair, clock = Fair(suite, draws=5, per_month=3), suite.clock
    user = fair.player()
    with clock.stopped():
        fair.draw(user, 3)
        quota = fair.quota(user)
        assert (quota.total_left, quota.month_left, quota.day_left) == (2, 0, 0)
        assert stopped_by(fair, user) == "month"
        while fair.quota(user).day[:7] == quota.day[:7]:
            clock.advance(days=1)
        assert stopped_by(fair, user, 3) == "total"
        fair.draw(user, 2)


def test_draws_and_exchanges_keep_to_the_window_and_grants_do_not(suite):
    fair, clock = Fair(suite, draws=5, price=1), suite.clock
    user = suite.user_with(10)

    def why_shut():
        assert not fair.api.get_activity(activity_id=fair.id).open_now
        with pytest.raises(ActivityNotOpen):
            fair.exchange(user)
        with pytest.raises(ActivityNotOpen) as refusal:
            fair.draw(user)
        fair.grant(user)
        return refusal.value.metadata["why"]

    fair.put(state=pb.ACTIVITY_STATE_DRAFT)
    assert why_shut() == "draft"
    fair.put(state=pb.ACTIVITY_STATE_CLOSED)
    assert why_shut() == "closed"
    with clock.stopped():
        begins = clock.now() + timedelta(seconds=1)
        fair.put(begin_time=begins, end_time=begins + timedelta(seconds=1))
        assert why_shut() == "not_begun"
        clock.advance(seconds=1)
        assert fair.api.get_activity(activity_id=fair.id).open_now
        fair.draw(user)
        clock.advance(seconds=1)
        assert why_shut() == "ended"
    assert fair.quota(user).total_left == 4 * 5 - 1

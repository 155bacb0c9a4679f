"""Check-ins: one a day, streaks, and midnight."""

from datetime import timedelta

import pytest

from tests.harness import at_once, invalid
from tests.scenario.rebates import DELIVERED, credit, states
from windfall.errors import WrongDay


@pytest.fixture
def daily(suite, promotion):
    promotion.put(credit(10), promotion.draw)
    with suite.clock.stopped():  # so that no test meets midnight by chance
        yield promotion


def test_a_user_checks_in_and_draws_in_the_next_call(suite, client, daily):
    user = suite.new()
    reply = daily.check_in(user)
    assert len(client.activity.draw(user_id=user, activity_id=daily.id).results) == 1
    assert (states(reply), reply.streak, reply.replayed) == ([DELIVERED, DELIVERED], 1, False)
    [entry] = client.credit.list_entries(user_id=user)
    assert (entry.amount, entry.campaign, entry.origin) == (10, daily.id, "windfall.rebate")
    assert (entry.source.kind, entry.source.id) == ("rebate", reply.rewards[0].id)


def test_check_ins_at_once_are_one_check_in(suite, daily):
    user = suite.new()
    replies = at_once(lambda _: daily.check_in(user), range(20))
    assert sum(not reply.replayed for reply in replies) == 1
    assert len({reply.order_id for reply in replies}) == 1
    assert all(states(reply) == [DELIVERED, DELIVERED] for reply in replies)
    suite.wait_for_events()
    assert daily.holdings(user) == (10, 1)


def test_another_system_gets_the_same_check_in(suite, daily):
    user = suite.new()
    daily.check_in(user)
    assert suite.client_of("another-system").rebate.check_in(user_id=user, behavior=daily.id).replayed


@pytest.mark.parametrize(("first", "second", "days"), [("15:59:59.6", "16:00", 2), ("23:59", "00:01", 1)])
def test_days_turn_at_midnight_in_shanghai(suite, daily, first, second, days):
    user, replies = suite.new(), []
    for utc_time in (first, second):
        suite.clock.jump_to(suite.clock.next(utc_time))
        replies.append(daily.check_in(user))
    assert len({reply.day for reply in replies}) == replies[1].streak == days
    assert replies[1].day == (suite.clock.now() + timedelta(hours=8)).date().isoformat()
    assert daily.holdings(user) == (10 * days, days)


def test_a_streak_grows_by_the_day_and_ends_with_a_missed_one(suite, daily):
    user = suite.new()
    before = daily.get_check_in(user)
    assert (before.checked_in, before.streak, before.last_day) == (False, 0, "")
    for days_later, streak_before, streak in [(0, 0, 1), (1, 1, 2), (1, 2, 3), (2, 0, 1)]:
        suite.clock.advance(days=days_later)
        before, reply, after = daily.get_check_in(user), daily.check_in(user), daily.get_check_in(user)
        assert (before.checked_in, before.streak, list(before.rewards)) == (False, streak_before, [])
        assert (after.checked_in, after.streak, after.rewards) == (True, streak, reply.rewards)
        assert (reply.streak, before.day, after.day, after.last_day) == (streak, *[reply.day] * 3)


def test_a_retry_that_crosses_midnight_does_not_check_in_again(suite, daily):
    early, late = suite.new(), suite.new()
    day = daily.check_in(early).day
    suite.clock.advance(days=1)
    retry = daily.check_in(early, expected_day=day)
    assert (retry.day, retry.replayed, daily.holdings(early)) == (day, True, (10, 1))
    with pytest.raises(WrongDay) as refusal:
        daily.check_in(late, expected_day=day)
    assert daily.orders(late) == []
    assert not daily.check_in(late, expected_day=refusal.value.metadata["today"]).replayed


def test_a_replay_keeps_its_rewards_after_the_rebate_changes(suite, daily):
    user = suite.new()
    first = daily.check_in(user)
    assert states(first) == [DELIVERED, DELIVERED]
    daily.put(credit(99), state="REBATE_STATE_CLOSED")
    assert daily.check_in(user).rewards == first.rewards


def test_each_behavior_has_its_own_check_in_even_with_no_rebate(suite, client, daily):
    user = suite.new()
    daily.check_in(user)
    other = client.rebate.check_in(user_id=user, behavior=daily.id.upper())
    assert (other.replayed, other.streak, list(other.rewards)) == (False, 1, [])
    assert not client.rebate.check_in(user_id=user).replayed
    assert client.rebate.get_check_in(user_id=user, behavior="check_in").checked_in


@pytest.mark.parametrize(
    ("field", "value"),
    [("user_id", ""), ("behavior", "a\n"), ("expected_day", "20260101"), ("expected_day", "2026-02-30")],
)
def test_bad_input_names_its_field_and_checks_nobody_in(suite, client, field, value):
    user = suite.new()
    with invalid(field):
        client.rebate.check_in(**{"user_id": user, field: value})
    assert list(client.rebate.list_rebate_orders(user_id=user)) == []

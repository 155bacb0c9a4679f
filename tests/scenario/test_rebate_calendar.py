"""The check-in calendar, and the example of a seven-day check-in."""

from datetime import timedelta
from pathlib import Path

import pytest

from tests.harness import invalid
from tests.scenario.rebates import amounts, client_as_user, credit, skip_to_next_month, today
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.cli.campaign import apply, load, warnings

EXAMPLE = Path(__file__).parents[2] / "examples/campaigns/seven-day-check-in.yaml"


@pytest.fixture(autouse=True)
def still(suite):
    with suite.clock.stopped():
        yield


def expected(day):
    return [each.terms.credit.amount for each in day.expected]


def test_each_day_earns_what_the_calendar_said_that_it_would(suite, promotion):
    skip_to_next_month(suite)
    rewards = (
        credit(1),
        credit(20, streak={"at": 2}),
        credit(30, streak={"at": 3}),
        credit(50, days_in_month=5),
    )
    promotion.put(*rewards, streaks={"cycle": 3}, make_up={"limit": 1}, title="Daily")
    user = suite.new()
    promotion.check_in(user)
    suite.clock.advance(days=2)
    calendar = promotion.calendar(user)
    assert (calendar.today, calendar.checked_in, calendar.streak) == (today(suite).isoformat(), False, 0)
    assert (amounts(calendar.days[0]), len(calendar.days) >= 28) == ([1], True)
    assert list(map(expected, calendar.days[:7])) == [[], [1, 20], [1], [1, 20], [1, 30], [1, 50], [1, 20]]
    assert [day.HasField("make_up") for day in calendar.days[:3]] == [False, True, False]

    promotion.check_in(user)
    assert expected(promotion.calendar(user).days[1]) == amounts(promotion.make_up(user)) == [1, 20, 30]
    calendar = promotion.calendar(user)
    assert [(day.made_up, day.streak) for day in calendar.days[:3]] == [(False, 1), (True, 2), (False, 3)]
    [own] = calendar.rebates
    assert (own.rebate.title, own.streak, own.days_in_month, own.make_ups_left) == ("Daily", 3, 3, 0)
    for day, streak_before in zip(calendar.days[3:6], (0, 1, 2), strict=True):
        suite.clock.advance(days=1)
        assert promotion.calendar(user).rebates[0].streak == streak_before
        assert amounts(promotion.check_in(user)) == expected(day)


def test_a_campaign_counts_a_streak_from_its_own_first_day_until_its_last(suite, promotion):
    user = suite.new()
    promotion.check_in(user)
    suite.clock.advance(days=1)
    window = {"begin_time": suite.clock.now(), "end_time": suite.clock.now() + timedelta(days=1, seconds=1)}
    promotion.put(credit(10, streak={"at": 1}), credit(1), streaks={"within_dates": True}, **window)
    calendar = promotion.calendar(user, first_day=today(suite, -1).isoformat(), day_count=5)
    assert (calendar.streak, calendar.rebates[0].streak) == (1, 0)
    assert [expected(calendar.days[each]) for each in (0, 1, 2, 4)] == [[], [10, 1], [1], []]
    reply = promotion.check_in(user)
    assert (reply.streak, amounts(reply)) == (2, [10, 1])


def test_a_user_sees_only_their_segments_rebates_and_nothing_private(suite, client, promotion):
    promotion.offer(title="Gold", image="gold.png", cost=9, metadata={"a": "b"}, physical={})
    promotion.put(pb.RewardTerms(award_id=promotion.id), segments=["vip"], metadata={"secret": "x"})
    promotion.put(credit(1), id=f"{promotion.id}-next", begin_time=suite.clock.now() + timedelta(days=1))
    user, vip = suite.new(), suite.new()
    assert (list(promotion.calendar(user).rebates), list(promotion.check_in(user).rewards)) == ([], [])
    [shown] = promotion.calendar(vip, segments=["vip"]).rebates
    assert [(each.title, each.image, each.cost, dict(each.metadata)) for each in shown.rebate.awards] == [
        ("Gold", "gold.png", 0, {})
    ]
    assert promotion.check_in(vip, segments=["vip"]).rewards[0].award.title == "Gold"


@pytest.mark.parametrize(
    ("field", "value"), [("first_day", "2027-1-1"), ("first_day", "9999-12-31"), ("day_count", 43)]
)
def test_bad_input_names_its_field(suite, promotion, field, value):
    with invalid(field):
        promotion.calendar(suite.new(), **{field: value})


def test_the_seven_day_example_as_a_user_plays_it(suite, client):
    campaign = load(EXAMPLE)
    assert list(warnings(campaign)) == []
    apply(client, campaign)
    skip_to_next_month(suite)
    ann = suite.new("ann")
    app, earned = client_as_user(suite, ann).rebate, []
    for number in range(1, 26):
        if number != 5:
            earned.append(app.check_in(user_id=ann))
        if number == 7:
            assert app.get_check_in_calendar(user_id=ann).days[4].make_up.price == 10
            earned.append(app.make_up_check_in(user_id=ann, day=today(suite, -2).isoformat()))
        suite.clock.advance(days=1)
    first_week, second_week = (
        [amount for each in earned[n : n + 7] for amount in amounts(each)] for n in (0, 7)
    )
    for week in (first_week, second_week):
        assert sorted(week)[:-1] == [5] * 7 + [10] and 20 <= max(week) <= 88
    suite.wait_for_events()
    assert [win.title for win in client.award.list_wins(user_id=ann)] == ["签到马克杯"]

    shares = [amounts(client.rebate.report_behavior(user_id=ann, behavior="share")) for _ in range(3)]
    [task] = app.list_tasks(user_id=ann, campaign="seven-days")
    assert (shares, task.progress, task.completed) == ([[], [], [30]], 3, True)
    client.activity.end_campaign(campaign="seven-days", reason="other tests use the default check-in")

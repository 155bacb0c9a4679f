"""Rewards in proportion, caps and streaks."""

from datetime import UTC, datetime

import pytest

from tests.harness import at_once, invalid
from tests.scenario.rebates import DELIVERED, credit, states
from windfall.api.rebate.v1 import rebate_pb2 as pb

CAPPED = pb.REWARD_STATE_CAPPED


def paid(reply):
    return [reward.credit.amount for reward in reply.rewards if reward.state == DELIVERED]


@pytest.mark.parametrize(("amount", "holdings"), [(49, (0, 0)), (2599, (51, 2)), (10**15, (500, 3))])
def test_rewards_in_proportion_round_down_and_stop_at_their_max(suite, promotion, amount, holdings):
    promotion.put(credit(2, per_amount=100, max=500), promotion.draws(per_amount=1000, max=3))
    promotion.report(user := suite.new(), amount=amount)
    assert promotion.holdings(user) == holdings


def test_a_streak_earns_its_extras_and_starts_again_after_a_gap(suite, promotion):
    extras = (
        credit(20, streak={"at": 2}),
        credit(300, streak={"every": 3}),
        credit(4000, streak={"from_day": 4}),
    )
    promotion.put(credit(1), *extras)
    user, days = suite.new(), []
    suite.clock.jump_to(suite.clock.next("04:00"))
    for gap in (1, 1, 1, 1, 1, 2, 0):
        days.append(sum(paid(promotion.check_in(user))))
        suite.clock.advance(days=gap)
    assert days == [1, 21, 301, 4001, 4001, 4301, 1]
    assert paid(promotion.report(user)) == [1]


def test_racing_reports_stay_within_a_cap(suite, promotion):
    promotion.put(credit(30), caps=[{"period": pb.PERIOD_EVER, "credit": {"amount": 100}}])
    user = suite.new()
    replies = at_once(lambda _: promotion.report(user), range(8))
    assert sorted(sum(paid(reply)) for reply in replies) == [0] * 4 + [10, 30, 30, 30]
    assert (sum(states(reply) == [CAPPED] for reply in replies), suite.balance(user)) == (4, 100)


@pytest.mark.parametrize(
    ("period", "same", "next_"),
    [
        (pb.PERIOD_DAY, "2026-03-04T15:59:59", "2026-03-04T16:00:00"),
        (pb.PERIOD_WEEK, "2026-03-08T15:59:59", "2026-03-08T16:00:00"),
        (pb.PERIOD_MONTH, "2026-03-31T15:59:59", "2026-03-31T16:00:00"),
    ],
)
def test_a_cap_follows_the_calendar_of_when_the_user_acted(suite, promotion, period, same, next_):
    promotion.put(credit(5), promotion.draw, caps=[{"period": period, "times": 1}])
    user = suite.new()
    moments = [
        datetime.fromisoformat(each).replace(tzinfo=UTC) for each in ("2026-03-04T01:00:00", same, next_)
    ]
    assert [states(promotion.report(user, occurred_at=at)) for at in moments] == [
        [DELIVERED] * 2,
        [CAPPED] * 2,
        [DELIVERED] * 2,
    ]


def test_bad_rewards_and_caps_are_refused_by_their_field(promotion):
    for field, rewards, caps in [
        ("rewards[0].max", [credit(1, max=5)], []),
        ("rewards[0].streak.at", [credit(1, streak={})], []),
        ("rewards", [promotion.draws(per_amount=1, max=21)], []),
        ("caps[0].period", [credit(1)], [{"times": 1}]),
        ("caps[0].credit.unit", [credit(1, "CNY")], [{"period": pb.PERIOD_DAY, "credit": {"amount": 1}}]),
        ("caps[0].times", [credit(1)], [{"period": pb.PERIOD_DAY}]),
    ]:
        with invalid(f"rebate.{field}"):
            promotion.put(*rewards, caps=caps)

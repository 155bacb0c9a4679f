"""Which check-ins earn a reward for a streak or for a month's count, and random amounts."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, date, timedelta

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from windfall.rebate.domain.attendance import Attendance, NewCheckIn
from windfall.rebate.domain.days import start_of
from windfall.rebate.domain.rules import Behavior, RebateRule, RewardSpec
from windfall.rebate.domain.streaks import StreakCounting, StreakDays


def day(number):
    """Day 1 is 1 February, and day 29 is 1 March."""
    return date(2027, 1, 31) + timedelta(days=number)


def rule(*streak, days_in_month=0, begins=None, ends=None, **counting):
    spec = RewardSpec(
        unit="points", streak=StreakDays(*streak) if streak else None, days_in_month=days_in_month
    )
    begins, ends = (each and start_of(day(each), UTC) for each in (begins, ends))
    return RebateRule(
        "r", "", "check_in", (spec,), begins=begins, ends=ends, streaks=StreakCounting(**counting)
    )


def paid_on(rule, numbers):
    """The days that earn it, when they are filled in this order."""
    attendance, paid = Attendance({}), []
    for number in numbers:
        moment = start_of(day(number), UTC)
        check_in = NewCheckIn.on(day(number), moment, attendance)
        paid += [number] * len(rule.earnings(Behavior("check_in", 0, moment, check_in)))
        attendance = check_in.after
    return paid


@pytest.mark.parametrize(
    ("rule", "filled", "paid"),
    [
        (rule("at", 1), range(1, 16), [1]),
        (rule("at", 1, cycle=7), range(1, 16), [1, 8, 15]),
        (rule("at", 7, cycle=7), range(1, 16), [7, 14]),
        (rule("from_day", 6, cycle=7), range(1, 16), [6, 7, 13, 14]),
        (rule("every", 3, cycle=7), range(1, 16), [3, 6, 10, 13]),
        (rule("at", 3, begins=5), range(1, 16), []),
        (rule("at", 3, begins=5, within_dates=True), range(1, 16), [7]),
        (rule("at", 1, begins=5, within_dates=True, cycle=7), range(1, 16), [5, 12]),
        (rule("at", 3, within_month=True), range(25, 35), [27, 31]),
        (rule(days_in_month=3), [1, 5, 9, 10, 29, 30, 40], [9, 40]),
        (rule(days_in_month=3, begins=5, within_dates=True), [1, 5, 9, 10], [10]),
        # The last day of each of these is made up.
        (rule("at", 4), [1, 2, 4, 3], [3]),
        (rule("at", 1), [1, 2, 4, 3], [1, 4]),
        (rule("at", 1), [2, 3, 1], [2]),
        (rule("at", 2), [1, 3, 4, 2], [4]),
        (rule("every", 3), [1, 2, 4, 5, 6, 3], [6, 3]),
        (rule("every", 3), [1, 3, 4, 5, 2], [5]),
        (rule("from_day", 3), [1, 2, 4, 3], [3]),
        (rule("at", 4, ends=4), [1, 2, 4, 3], []),
        (rule("at", 3, begins=3), [1, 3, 2], [2]),
        (rule(begins=3), [1, 3, 2], [3]),
        (rule(days_in_month=3), [1, 9, 5], [5]),
        (rule(days_in_month=3), [1, 2, 9, 5], [9]),
        (rule(days_in_month=3), [26, 27, 29, 28], [28]),
        (rule("at", 2, within_month=True), [29, 28], []),
    ],
)
def test_the_days_that_earn_a_reward(rule, filled, paid):
    assert paid_on(rule, filled) == paid


@seed(1)
@given(st.permutations(range(1, 15)), st.integers(1, 14))
def test_filling_days_in_any_order_earns_what_checking_in_on_each_would(filled, number):
    assert len(paid_on(rule("every", number), filled)) == 14 // number
    assert len(paid_on(rule(days_in_month=number), filled)) == 1
    assert len(paid_on(rule(), filled)) == 14


def test_a_reported_behavior_has_no_streak_and_no_count_of_days():
    report = Behavior("check_in", 0, 0)
    assert rule("from_day", 1).earnings(report) == rule(days_in_month=1).earnings(report) == []


def test_random_amounts_cover_their_range_evenly_apart_from_each_other_and_follow_the_seed():
    twice = replace(rule(), rewards=(RewardSpec(unit="points", amount=5, up_to=7),) * 2)

    def amounts(seed):
        return tuple(each.amount for each in twice.earnings(Behavior("check_in", 0, 0, seed=seed)))

    counts = Counter(map(amounts, range(900)))
    assert set(counts) == {(a, b) for a in (5, 6, 7) for b in (5, 6, 7)}
    assert all(70 < count < 130 for count in counts.values())
    assert Counter(map(amounts, range(900))) == counts

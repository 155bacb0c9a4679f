"""A task's progress is exact under retries, late reports and reversals."""

from datetime import timedelta
from random import Random

import pytest

from tests.harness import at_once
from tests.harness.operating import command
from tests.scenario.rebates import amounts, credit, states, today
from windfall.api.rebate.v1.rebate_pb2 import REWARD_STATE_CAPPED
from windfall.rebate.tables import task_progress, task_steps

THRICE, A_THOUSAND = {"period": "PERIOD_DAY", "times": 3}, {"period": "PERIOD_EVER", "total": 1000}


@pytest.fixture(autouse=True)
def still(suite):
    with suite.clock.stopped():
        yield


def standing(promotion, user):
    [task] = promotion.tasks(user)
    return task.progress, task.completed, promotion.suite.balance(user)


def test_a_task_pays_once_a_period_and_a_late_report_counts_in_its_own(suite, promotion):
    promotion.put(credit(30), task=THRICE, title="Share")
    user, yesterday = suite.new(), suite.clock.now()
    assert standing(promotion, user) == (0, False, 0)
    assert [amounts(promotion.report(user, request_id=id)) for id in "aab"] == [[], [], []]
    suite.clock.advance(days=1)
    assert [amounts(promotion.report(user)) for _ in range(4)] == [[], [], [30], []]
    assert amounts(promotion.report(user, occurred_at=yesterday)) == [30]
    [task] = promotion.tasks(user)
    assert (task.rebate.title, task.progress, task.goal, task.completed, amounts(task)) == (
        "Share",
        4,
        3,
        True,
        [30],
    )
    resets = task.reset_time.ToDatetime(suite.settings.timezone)
    assert (resets.date(), resets.hour, resets.minute) == (today(suite, 1), 0, 0)


def test_rewards_are_taken_back_only_when_the_progress_falls_below_the_goal(suite, promotion):
    promotion.put(credit(30), promotion.draw, task=A_THOUSAND)
    user = suite.new()
    for id, amount in (("a", 600), ("completes", 500), ("c", 450)):
        promotion.report(user, request_id=id, amount=amount)
    assert list(promotion.reverse(user, "completes").takebacks) == []
    promotion.reverse(user, "a", amount=50)
    assert standing(promotion, user) == (1000, True, 30)
    for _ in "ab":
        taken = promotion.reverse(user, "c", amount=1, request_id="refund").takebacks
        assert ([each.recovered for each in taken], promotion.holdings(user)) == ([30, 1], (0, 0))
    assert standing(promotion, user) == (999, False, 0)
    promotion.report(user, amount=1)
    assert standing(promotion, user) == (1000, True, 30)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_reports_and_reversals_makes_no_difference(suite, promotion, seed):
    promotion.put(credit(30), task=A_THOUSAND, min_amount=100)
    promotion.put(
        credit(7), id=f"{promotion.id}-times", task={"period": "PERIOD_EVER", "times": 4}, min_amount=100
    )
    user = suite.new()
    reports = {"a": 700, "b": 400, "c": 300, "d": 150, "e": 900, "small": 99}
    calls = [lambda id=id: promotion.report(user, request_id=id, amount=reports[id]) for id in reports]
    calls += [
        lambda id=id, part=part: promotion.reverse(user, id, request_id=id, amount=part)
        for id, part in (("a", 200), ("d", 51), ("e", None))
    ]
    at_once(lambda call: call(), Random(seed).sample(calls * 2, 2 * len(calls)))
    assert [(each.progress, each.completed) for each in promotion.tasks(user)] == [(1200, True), (3, False)]
    assert suite.balance(user) == 30


@pytest.mark.parametrize("restore_caps", [False, True])
def test_a_cap_stops_a_task_from_paying_again_unless_it_is_restored(suite, promotion, restore_caps):
    once = [{"period": "PERIOD_EVER", "times": 1}]
    promotion.put(credit(30), task=A_THOUSAND, caps=once, restore_caps=restore_caps)
    user = suite.new()
    promotion.report(user, request_id="first", amount=1), promotion.report(user, amount=999)
    promotion.reverse(user, "first")
    assert (states(promotion.report(user, amount=1)) == [REWARD_STATE_CAPPED]) is not restore_caps
    assert suite.balance(user) == 30 * restore_caps


def test_a_raised_goal_undoes_nothing_and_a_closed_task_can_still_be_reversed(suite, promotion):
    promotion.put(credit(30), task=A_THOUSAND)
    user = suite.new()
    promotion.report(user, request_id="pay", amount=1100)
    promotion.put(credit(30), task=A_THOUSAND | {"total": 5000})
    promotion.reverse(user, "pay", amount=100)
    assert standing(promotion, user) == (1000, True, 30)
    promotion.put(credit(30), task=A_THOUSAND, state="REBATE_STATE_CLOSED")
    promotion.reverse(user, "pay")
    assert (promotion.tasks(user), suite.balance(user)) == ([], 0)


def test_check_ins_and_make_ups_count(suite, promotion):
    promotion.put(credit(30), task={"period": "PERIOD_EVER", "times": 2})
    promotion.put(credit(1), id=f"{promotion.id}-daily", make_up={"limit": 1})
    user = suite.new()
    promotion.check_in(user), promotion.check_in(user)
    assert (amounts(promotion.make_up(user)), standing(promotion, user)) == ([30, 1], (2, True, 32))


def test_a_user_sees_and_earns_only_the_tasks_of_their_segments_that_have_begun(suite, promotion):
    promotion.put(credit(30), task=THRICE, segments=["vip"])
    promotion.put(
        credit(1), id=f"{promotion.id}-next", task=THRICE, begin_time=suite.clock.now() + timedelta(1)
    )
    user = suite.new()
    promotion.report(user), promotion.report(user, segments=["new", "vip"])
    assert promotion.tasks(user) == []
    assert [each.progress for each in promotion.tasks(user, segments=["vip"])] == [1]
    assert "1 of 3" in command(suite, "user", user)


def test_the_audit_recounts_progress(suite, promotion):
    promotion.put(credit(30), task=A_THOUSAND)
    user = suite.new()
    promotion.report(user, amount=1000)
    [progress], [step] = suite.rows(task_progress, user_id=user), suite.rows(task_steps, user_id=user)
    assert (
        suite.caught(task_steps, step) == suite.caught(task_progress, progress, goal_total=1001) == {"tasks"}
    )

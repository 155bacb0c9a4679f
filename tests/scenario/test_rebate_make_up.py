"""Making up a missed check-in: one charge, a joined streak, and no reward twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import at_once, invalid
from tests.harness.operating import command, frozen, recover
from tests.scenario.rebates import amounts, credit, skip_to_next_month, states, today
from windfall.api.rebate.v1.rebate_pb2 import REWARD_STATE_UNPAID
from windfall.cli.statement.build import build_statement
from windfall.errors import (
    Degraded,
    InsufficientCredit,
    MakeUpNotAllowed,
    NotInSegment,
    PriceChanged,
    RequestIdReused,
    Unavailable,
    UserFrozen,
    WrongDay,
)
from windfall.rebate.tables import day_claims, make_ups, orders

TERMS = {"price": 10, "limit": 2}


@pytest.fixture
def daily(suite, promotion):
    promotion.put(credit(1), make_up=TERMS)
    with suite.clock.stopped():
        yield promotion


def why_not(daily, user, days_ago):
    with pytest.raises(MakeUpNotAllowed) as refusal:
        daily.make_up(user, days_ago)
    return refusal.value.metadata["why"]


def test_day_3_made_up_twice_gives_a_streak_of_4_one_charge_and_each_reward_once(suite, daily):
    daily.put(credit(1), *(credit(100 * n, streak={"at": n}) for n in (2, 3, 4, 5)), make_up=TERMS)
    user = suite.user_with(50)
    for days_later in (0, 1, 2):
        suite.clock.advance(days=days_later)
        daily.check_in(user)
    first, again, retry = (daily.make_up(user, request_id=id) for id in ("a", "b", "a"))
    assert (first.streak, first.price, amounts(first), first.replayed) == (4, 10, [1, 300, 400], False)
    assert (again.streak, again.price, again.rewards, again.replayed) == (4, 0, first.rewards, True)
    assert (retry.order_id, retry.price, retry.replayed) == (first.order_id, 10, True)
    assert (daily.get_check_in(user).streak, suite.balance(user)) == (4, 50 - 10 + 4 + 200 + 300 + 400)
    suite.clock.advance(days=1)
    assert amounts(daily.check_in(user)) == [1, 500]
    assert [(each.streak, each.made_up) for each in daily.orders(user)[:3]] == [
        (5, False),
        (3, True),
        (4, False),
    ]
    with pytest.raises(RequestIdReused):
        daily.make_up(user, 6, request_id="a")


def test_requests_at_once_pay_for_a_day_once_and_keep_to_the_limit(suite, daily):
    user = suite.user_with(100)

    def attempt(number):
        try:
            return daily.make_up(user, 1 + number % 4).price
        except MakeUpNotAllowed:
            return 0

    assert sum(at_once(attempt, range(16))) == 20
    assert (suite.balance(user), len(daily.orders(user)), len(suite.rows(day_claims, user_id=user))) == (
        82,
        2,
        2,
    )


def test_a_day_that_was_checked_in_costs_nothing(suite, daily):
    user = suite.user_with(10)
    real = daily.check_in(user)
    suite.clock.advance(days=1)
    reply = daily.make_up(user)
    assert (reply.order_id, reply.price, reply.replayed, suite.balance(user)) == (real.order_id, 0, True, 11)


def test_a_check_in_from_a_slow_clock_cannot_take_a_day_that_is_being_paid_for(suite, daily):
    user, day, before_midnight = suite.user_with(10), today(suite).isoformat(), suite.clock.now()
    suite.clock.advance(days=1)
    now = suite.clock.now()
    with ThreadPoolExecutor(1) as thread, suite.faults.holding("Spend") as fault:
        paying = thread.submit(daily.make_up, user)
        fault.wait_until_hit()
        suite.clock.stand_at(before_midnight)
        try:
            with pytest.raises(WrongDay):
                daily.check_in(user, expected_day=day)
        finally:
            suite.clock.stand_at(now)
    assert (paying.result().day, suite.balance(user), len(daily.orders(user))) == (day, 1, 1)


def test_too_little_credit_is_final_for_the_id_and_frees_the_day_and_the_limit(suite, client, daily):
    daily.put(credit(1), make_up=TERMS | {"limit": 1})
    user = suite.user_with(9)
    for _ in "ab":
        with pytest.raises(InsufficientCredit):
            daily.make_up(user, request_id="poor")
        client.credit.grant(user_id=user, amount=1)
    assert (daily.make_up(user).price, suite.balance(user)) == (10, 2)


@pytest.mark.parametrize("fault", ["failing", "losing_replies"])
def test_an_unknown_payment_is_finished_by_the_worker_even_after_the_campaign_ends(
    suite, client, daily, fault
):
    user = suite.user_with(10)
    with getattr(suite.faults, fault)("Spend"):
        for request_id in ("first", "second"):
            with pytest.raises(Unavailable):
                daily.make_up(user, request_id=request_id)
        assert (daily.orders(user), suite.breaches()) == ([], [])
        client.activity.end_campaign(campaign=daily.id, reason="over")
    recover(suite, lambda: daily.orders(user))
    assert [daily.make_up(user, request_id=id).price for id in ("first", "second")] == [10, 0]
    assert [each.amount for each in client.credit.list_entries(user_id=user)] == [1, -10, 10]
    assert why_not(daily, user, 2) == "not_offered"


def test_which_days_can_be_made_up(suite, daily):
    skip_to_next_month(suite)
    user = suite.new()
    daily.put(credit(1), make_up={"limit": 1, "within_days": 3})
    assert [why_not(daily, user, days) for days in (-1, 0, 4)] == ["not_past", "not_past", "too_old"]
    with pytest.raises(PriceChanged, match="now asks nothing"):
        daily.make_up(user, 3, expected_prices=[{"amount": 10}])
    free = daily.make_up(user, 3, expected_prices=[{"amount": 0}])
    assert (free.price, why_not(daily, user, 2)) == (0, "limit")
    skip_to_next_month(suite)
    daily.put(credit(1), make_up={"limit": 1}, begin_time=suite.clock.now())
    suite.clock.advance(days=1)
    assert (why_not(daily, user, 2), amounts(daily.make_up(user, 1))) == ("too_old", [1])
    with invalid("day"):
        daily.make_up(user, day="yesterday")


def test_each_segment_has_its_own_terms(suite, daily):
    daily.put(credit(1), make_up={"limit": 1}, segments=["vip"])
    user = suite.user_with(10)
    with pytest.raises(NotInSegment):
        daily.make_up(user)
    daily.put(credit(2), id=f"{daily.id}-all", make_up=TERMS)
    replies = [daily.make_up(user, days, segments=["vip"]) for days in (1, 2)]
    assert [(each.price, amounts(each)) for each in replies] == [(0, [1, 2]), (10, [1, 2])]


def test_a_freeze_or_a_toggle_stops_a_make_up_but_not_its_retry(suite, daily):
    user = suite.user_with(20)
    daily.make_up(user, request_id="done")
    for stop, error in ((frozen(suite, user), UserFrozen), (suite.toggled(degrade__check_in="on"), Degraded)):
        with stop:
            assert daily.make_up(user, request_id="done").replayed
            with pytest.raises(error):
                daily.make_up(user, 2)
    assert suite.balance(user) == 11


def test_a_spent_budget_leaves_the_reward_unpaid_and_still_joins_the_streak(suite, client, daily):
    client.credit.put_budget(budget={"campaign": daily.id, "total": 1})
    user = suite.user_with(10)
    daily.check_in(user)
    reply = daily.make_up(user)
    assert (reply.streak, states(reply), suite.balance(user)) == (2, [REWARD_STATE_UNPAID], 1)


def test_the_books_and_support_account_for_it(suite, client, daily):
    daily.put(credit(1), make_up=TERMS, title="Daily")
    user = suite.user_with(10)
    order_id = daily.make_up(user, request_id="mine").order_id
    history = [each.text for each in client.credit.list_history(user_id=user, language="en")]
    assert history[:2] == ["Check-in: Daily", "Make-up check-in: Daily"]
    suite.clock.advance(seconds=1)
    notes = build_statement(client, daily.id, None, None, "UTC").notes
    assert [(note.item, note.amount) for note in notes] == [("make-ups sold", 10)]
    shown = command(suite, "user", user, "--request-id", "mine")
    assert all(text in shown for text in ("MakeUpCheckIn", "made up", "-10 points"))
    [row], [order] = suite.rows(make_ups, id=order_id), suite.rows(orders, id=order_id)
    assert suite.caught(make_ups, row, price=9, number=3) == {"ledger", "make-ups"}
    assert suite.caught(orders, order, day="2020-01-01") == {"make-ups"}

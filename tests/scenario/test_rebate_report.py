"""Reported behaviours: what they earn, idempotency and listing."""

from datetime import timedelta

import pytest

from tests.harness import at_once, invalid
from tests.scenario.rebates import DELIVERED, credit, states
from windfall.errors import RequestIdReused

pytestmark = pytest.mark.core


def test_two_rewards_of_the_same_kind_are_both_paid(suite, promotion):
    user = suite.new()
    promotion.put(credit(10), credit(10), promotion.draw, promotion.draw)
    assert states(promotion.report(user)) == [DELIVERED] * 4
    suite.wait_for_events()
    assert promotion.holdings(user) == (20, 2)


def test_each_rebate_pays_from_its_min_amount(suite, promotion):
    promotion.put(credit(1), min_amount=1000)
    promotion.put(credit(5, "CNY"), id=f"{promotion.id}-big", min_amount=5000)
    for amount, points, fen in [(999, 0, 0), (1000, 1, 0), (5000, 1, 5)]:
        user = suite.new()
        promotion.report(user, amount=amount)
        assert (suite.balance(user), suite.balance(user, "CNY")) == (points, fen)


def test_the_window_judges_when_the_user_acted(suite, promotion):
    user, ends, instant = suite.new(), suite.clock.now() - timedelta(days=1), timedelta(microseconds=1)
    begins = ends - timedelta(days=1)
    promotion.put(credit(1), begin_time=begins, end_time=ends)
    times = [begins - instant, begins, ends - instant, ends, None]
    assert [len(promotion.report(user, occurred_at=time).rewards) for time in times] == [0, 1, 1, 0, 0]


def test_a_request_id_means_one_request(suite, promotion):
    user = suite.new()
    promotion.put(credit(10))
    first = promotion.report(user, request_id="K", amount=100)
    for change in ({"amount": 200}, {"behavior": "other"}, {"occurred_at": suite.clock.now()}):
        with pytest.raises(RequestIdReused):
            promotion.report(user, **{"request_id": "K", "amount": 100} | change)
    again = promotion.report(user, request_id="K", amount=100)
    assert (first.replayed, again.replayed) == (False, True)
    assert (again.order_id, again.rewards, suite.balance(user)) == (first.order_id, first.rewards, 10)


def test_request_ids_are_scoped_to_origin_and_user(suite, promotion):
    user, other = suite.new(), suite.new()
    promotion.put(credit(10))
    promotion.report(user, request_id="K")
    promotion.report(other, request_id="K")
    suite.client_of("shop").rebate.report_behavior(request_id="K", user_id=user, behavior=promotion.id)
    assert (suite.balance(user), suite.balance(other)) == (20, 10)


def test_copies_sent_at_once_have_one_effect_each(suite, promotion):
    user = suite.new()
    promotion.put(credit(10))
    replies = at_once(lambda n: promotion.report(user, request_id=f"K{n % 4}"), range(20))
    assert sum(not reply.replayed for reply in replies) == 4
    assert suite.balance(user) == 40


def test_a_repeat_earns_nothing_from_a_later_rebate(suite, promotion):
    user = suite.new()
    promotion.report(user, request_id="K")
    promotion.put(credit(10))
    again = promotion.report(user, request_id="K")
    assert (again.replayed, states(again), suite.balance(user)) == (True, [], 0)


def test_orders_are_listed_latest_first(suite, client, promotion):
    user, then = suite.new(), suite.clock.now() - timedelta(days=3)
    promotion.put(credit(10))
    replies = [promotion.report(user, request_id=f"K{n}", amount=n, occurred_at=then) for n in range(5)]
    client.rebate.check_in(user_id=user, behavior="visit")
    check_in, *reports = client.rebate.list_rebate_orders(user_id=user, page_size=2)
    assert (check_in.behavior, check_in.streak, check_in.request_id) == ("visit", 1, "")
    assert [(o.id, o.rewards) for o in reports] == [(r.order_id, r.rewards) for r in reversed(replies)]
    assert (reports[0].origin, reports[0].request_id, reports[0].amount) == ("tests", "K4", 4)
    assert reports[0].occurred_at.ToDatetime(then.tzinfo) == then
    assert list(client.rebate.list_rebate_orders(user_id=user, behavior=promotion.id)) == reports


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("request_id", "x" * 129),
        ("user_id", " ada"),
        ("behavior", ""),
        ("amount", -1),
        ("amount", 10**15 + 1),
        ("occurred_at", {"seconds": -1}),
        ("occurred_at", {"seconds": 10**11}),
    ],
)
def test_bad_input_names_its_field_and_records_nothing(suite, client, field, value):
    user = suite.new()
    with invalid(field):
        client.rebate.report_behavior(**{"user_id": user, "behavior": "visit", field: value})
    assert list(client.rebate.list_rebate_orders(user_id=user)) == []

"""Selling and granting SKUs."""

from collections import Counter

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from windfall.activity.tables import sku_orders
from windfall.api.rebate.v1.events_pb2 import SkuRewarded
from windfall.errors import (
    InsufficientCredit,
    NotFound,
    PriceChanged,
    RequestIdReused,
    SkuNotForSale,
    SkuSoldOut,
)

pytestmark = pytest.mark.core


def kinds(replies):
    return Counter(type(reply).__name__ for reply in replies)


def completed(suite, fair):
    return len(suite.rows(sku_orders, sku_id=fair.sku, state="completed"))


def test_credit_buys_draws_that_can_be_used_at_once(suite):
    fair, user = Fair(suite, draws=50, per_day=20, price=100, unit="CNY"), suite.user_with(130, "CNY")
    bought = fair.exchange(user)
    assert (bought.quota.total_left, bought.quota.month_left, bought.quota.day_left) == (50, 50, 20)
    assert (bought.price, bought.unit, bought.activity_id) == (100, "CNY", fair.id)
    assert len(fair.won(user, 20)) == 20
    entry = next(suite.client.credit.list_entries(user_id=user, unit="CNY"))
    assert (entry.amount, entry.balance, entry.campaign) == (-100, 30, fair.id)
    assert (entry.source.kind, entry.source.id) == ("exchange", bought.order_id)


@pytest.mark.parametrize("call", [Fair.exchange, Fair.grant])
def test_one_request_sent_100_times_takes_one_unit(suite, call):
    fair, user = Fair(suite, price=5, stock=100), suite.user_with(500)
    replies = at_once(lambda _: call(fair, user, request_id="K"), range(100))
    assert Counter(reply.replayed for reply in replies) == {False: 1, True: 99}
    assert (fair.skus_left(), fair.quota(user).total_left) == (99, 1)
    assert suite.balance(user) == (495 if call is Fair.exchange else 500)


def test_fifty_buyers_of_ten_units_make_ten_orders(suite):
    fair = Fair(suite, price=5, stock=10)
    users = [suite.user_with(5) for _ in range(50)]
    assert kinds(at_once(fair.exchange, users)) == {"ExchangeResponse": 10, "SkuSoldOut": 40}
    assert (completed(suite, fair), fair.skus_left()) == (10, 0)
    assert Counter((suite.balance(u), fair.quota(u).total_left) for u in users) == {(0, 1): 10, (5, 0): 40}


def test_buyers_who_lack_the_credit_leave_the_stock_to_others(suite):
    fair = Fair(suite, price=5, stock=10)
    assert kinds(at_once(fair.exchange, [suite.user_with(4) for _ in range(10)])) == {
        "InsufficientCredit": 10
    }
    assert fair.skus_left() == 10
    assert kinds(at_once(fair.exchange, [suite.user_with(5) for _ in range(10)])) == {"ExchangeResponse": 10}


def test_a_refusal_for_lack_of_credit_is_final_for_its_request_id(suite):
    fair, user = Fair(suite, price=5), suite.user_with(4)
    for _ in range(2):
        with pytest.raises(InsufficientCredit) as refusal:
            fair.exchange(user, request_id="K")
        assert refusal.value.metadata == {"balance": "4", "needed": "5"}
        suite.client.credit.grant(user_id=user, amount=10)
    assert fair.exchange(user).quota.total_left == 1


def test_the_last_units_buyer_is_replayed_and_others_write_nothing(suite):
    fair, user = Fair(suite, price=5, stock=1), suite.user_with(10)
    first = fair.exchange(user, request_id="K")
    fair.draw(user)
    again = fair.exchange(user, request_id="K")
    assert (again.replayed, again.order_id, again.quota) == (True, first.order_id, first.quota)
    with pytest.raises(SkuSoldOut):
        fair.exchange(user)
    assert len(suite.rows(sku_orders, sku_id=fair.sku)) == 1


def test_stock_raised_just_after_it_sold_out_is_sold(suite):
    fair, user = Fair(suite, price=1, stock=2), suite.user_with(100)
    assert kinds(at_once(fair.exchange, [user] * 8)) == {"ExchangeResponse": 2, "SkuSoldOut": 6}
    fair.offer(stock=7)
    assert kinds(at_once(fair.exchange, [user] * 8)) == {"ExchangeResponse": 5, "SkuSoldOut": 3}
    assert (completed(suite, fair), suite.balance(user)) == (7, 93)


@pytest.mark.parametrize("rpc", ["exchange", "grant_draws"])
def test_a_request_id_is_done_then_reused_then_replayed(suite, rpc):
    fair, other, user = Fair(suite, price=1), Fair(suite, price=2), suite.user_with(10)
    call = getattr(fair.api, rpc)
    first = call(request_id="K", user_id=user, sku_id=fair.sku)
    with pytest.raises(RequestIdReused):
        call(request_id="K", user_id=user, sku_id=other.sku)
    fair.put(skus=[])
    again = call(request_id="K", user_id=user, sku_id=fair.sku)
    assert (first.replayed, again.replayed, again.quota) == (False, True, first.quota)


def test_each_rpc_has_its_own_request_ids(suite):
    fair, user = Fair(suite, price=1), suite.user_with(1)
    fair.grant(user, request_id="K")
    assert fair.exchange(user, request_id="K").quota.total_left == 2
    assert not fair.draw(user, request_id="K").replayed


def test_a_buyer_pays_only_the_price_that_they_expect(suite):
    fair, user = Fair(suite, price=5), suite.user_with(10)
    for wrong in ([{"amount": 4}], [{"amount": 0}], [{"amount": 5}, {"amount": 1, "unit": "CNY"}]):
        with pytest.raises(PriceChanged) as refusal:
            fair.exchange(user, request_id="K", expected_prices=wrong)
        assert refusal.value.metadata == {"kind": "sku", "id": fair.sku, "price": "5 points"}
    assert not fair.exchange(user, request_id="K", expected_prices=[{"amount": 5}]).replayed
    fair.put(skus=[{"id": fair.sku, "draws": 1, "price": 6}])
    assert fair.exchange(user, request_id="K", expected_prices=[{"amount": 5, "unit": "points"}]).replayed
    with pytest.raises(RequestIdReused):
        fair.exchange(user, request_id="K", expected_prices=[{"amount": 6}])
    assert suite.balance(user) == 5


def test_only_a_listed_sku_with_a_price_is_sold(suite):
    fair, user = Fair(suite), suite.user_with(10)
    with pytest.raises(SkuNotForSale):
        fair.exchange(user)
    fair.put(skus=[])
    for call in (fair.api.exchange, fair.api.grant_draws):
        for sku_id in (fair.sku, "no such SKU"):
            with pytest.raises(NotFound):
                call(user_id=user, sku_id=sku_id)
    assert (suite.balance(user), fair.quota(user).total_left) == (10, 0)


def test_grants_keep_to_the_stock_and_a_refused_one_stays_refused(suite):
    fair = Fair(suite, stock=3)
    replies = at_once(fair.grant, [suite.new() for _ in range(10)])
    assert kinds(replies) == {"GrantDrawsResponse": 3, "SkuSoldOut": 7}
    for stock in (3, 4):
        fair.offer(stock=stock)
        with pytest.raises(SkuSoldOut):
            fair.grant("late", request_id="K")
    assert fair.grant("late").quota.total_left == 1


def test_a_rebates_event_and_its_call_grant_once(suite):
    fair, user, rebate = Fair(suite, stock=1), suite.new(), suite.client_of("windfall.rebate").activity
    paid, unpaid = (SkuRewarded(reward_id=suite.new(), user_id=user, sku_id=fair.sku) for _ in range(2))
    dead_letters = suite.dead_letters("activity")
    suite.emit("rebate", user, paid, paid, paid)
    suite.emit("rebate", user, paid, unpaid)
    reply = rebate.grant_draws(request_id=f"rebate:{paid.reward_id}", user_id=user, sku_id=fair.sku)
    assert (reply.replayed, fair.quota(user).total_left) == (True, 1)
    assert suite.dead_letters("activity") == dead_letters

    # No rebate gave this reward. The audit reports that, so change the order's origin to clear it.
    assert {breach.check.name for breach in suite.breaches()} == {"rebated-skus"}
    [order] = suite.rows(sku_orders, id=reply.order_id)

    def change_origin(tx, commands):
        tx.delete(sku_orders, sku_orders.key_of(order))
        return [tx.add(sku_orders, order._replace(origin="tests"))]

    suite.run(suite.app("activity").store.of(user).write(change_origin, None))


@pytest.mark.parametrize("rpc", ["exchange", "grant_draws"])
def test_bad_input_names_the_field_and_changes_nothing(suite, rpc):
    fair, user = Fair(suite, price=1), suite.user_with(1)
    for field, value in [("user_id", ""), ("sku_id", ""), ("sku_id", "a\0"), ("request_id", "K ")]:
        with invalid(field):
            getattr(fair.api, rpc)(**{"user_id": user, "sku_id": fair.sku, field: value})
    assert suite.rows(sku_orders, sku_id=fair.sku) == []

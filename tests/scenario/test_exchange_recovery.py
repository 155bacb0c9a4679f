"""Exchanges that are cut off in each state, and a Redis counter that is wrong."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import at_once, eventually
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from windfall.activity.sku_orders.gate import counter_key
from windfall.activity.sku_orders.steps import start_cancelling
from windfall.activity.sku_orders.stock import hold_stock
from windfall.activity.tables import sku_orders, stock
from windfall.api.activity.v1.activity_pb2 import SKU_ORDER_STATE_CANCELLED
from windfall.errors import InsufficientCredit, RequestCancelled, SkuSoldOut, Transient, Unavailable


@pytest.fixture
def fair(suite):
    return Fair(suite, price=5, stock=3)


def order_of(suite, user):
    [order] = suite.rows(sku_orders, user_id=user)
    return order


def balance_quota_and_stock(fair, user):
    return fair.suite.balance(user), fair.quota(user).total_left, fair.skus_left()


def recover_until(suite, user, state):
    suite.clock.advance(minutes=2)
    eventually(lambda: order_of(suite, user).state == state)


def cancel(suite, order):
    """As a retry would, had it found the SKU sold out a moment before a restock."""
    shard = suite.app("activity").store.of(order.user_id)
    suite.run(shard.write(start_cancelling, (order, SkuSoldOut(sku_id=order.sku_id))))


@pytest.mark.parametrize(("fault", "balance"), [("failing", 5), ("losing_replies", 0)])
def test_the_recovery_worker_finishes_an_order_whose_spend_had_no_answer(suite, fair, fault, balance):
    user = suite.user_with(5)
    with getattr(suite.faults, fault)("Spend"), pytest.raises(Transient):
        fair.exchange(user, request_id="K")
    assert balance_quota_and_stock(fair, user) == (balance, 0, 2)
    assert suite.breaches() == []
    fair.offer(price=50, draws=9)
    recover_until(suite, user, "completed")
    assert fair.exchange(user, request_id="K").replayed
    assert balance_quota_and_stock(fair, user) == (0, 1, 2)


def test_a_retry_finishes_an_order_that_holds_the_last_unit(suite, fair):
    user = suite.user_with(5)
    fair.offer(stock=1)
    with suite.faults.losing_replies("Spend"), pytest.raises(Transient):
        fair.exchange(user, request_id="K")
    assert fair.exchange(user, request_id="K").replayed
    assert balance_quota_and_stock(fair, user) == (0, 1, 0)


def test_the_recovery_worker_finishes_a_cancellation(suite, fair):
    user = suite.user_with(4)
    with suite.faults.failing("Refund"), pytest.raises(InsufficientCredit):
        fair.exchange(user)
    assert order_of(suite, user).state == "cancelling"
    recover_until(suite, user, "cancelled")
    assert balance_quota_and_stock(fair, user) == (4, 0, 3)


@pytest.mark.parametrize(("reversed_first", "refunded"), [(True, 0), (False, 5)])
def test_a_spend_that_arrives_after_its_order_is_cancelled_is_refused_or_refunded(
    suite, fair, reversed_first, refunded
):
    user = suite.user_with(5)
    with ThreadPoolExecutor(1) as pool:
        with suite.faults.holding("Spend") as stall:
            stalled = pool.submit(fair.exchange, user)
            stall.wait_until_hit()
            cancel(suite, order_of(suite, user))
            if reversed_first:
                recover_until(suite, user, "cancelled")
        assert isinstance(stalled.exception(), SkuSoldOut)
    order = order_of(suite, user)
    assert (order.state, order.refunded) == ("cancelled", refunded)
    with pytest.raises(SkuSoldOut):
        suite.run(hold_stock(suite.app("activity"), order))
    assert balance_quota_and_stock(fair, user) == (5, 0, 3)


def test_a_completed_order_cannot_be_cancelled(suite, fair):
    user = suite.user_with(5)
    fair.exchange(user, request_id="K")
    cancel(suite, order_of(suite, user)._replace(state="recorded"))
    assert fair.exchange(user, request_id="K").replayed
    assert balance_quota_and_stock(fair, user) == (0, 1, 2)


@pytest.mark.parametrize("counter", [-100, 100, "junk"])
def test_a_wrong_counter_in_redis_changes_no_answer(real_suite, counter):
    fair, app = Fair(real_suite, price=5, stock=3), real_suite.app("activity")
    [row] = real_suite.rows(stock, sku_id=fair.sku)
    users = [real_suite.user_with(5) for _ in range(10)]
    eventually(lambda: real_suite.run(app.gates.attempt(lambda r: r.set(counter_key(app, row), counter))))
    assert sum(not isinstance(reply, SkuSoldOut) for reply in at_once(fair.exchange, users)) == 3


def test_a_buyer_whom_the_counter_holds_back_writes_nothing_once_sql_agrees(real_suite, monkeypatch):
    monkeypatch.setattr("windfall.activity.sku_orders.gate.PAUSES_SECONDS", [0.01] * 3000)
    fair, app = Fair(real_suite, price=5, stock=1), real_suite.app("activity")
    key = counter_key(app, *real_suite.rows(stock, sku_id=fair.sku))
    late = real_suite.user_with(5)

    def redis(action):
        return real_suite.run(app.gates.attempt(action))

    eventually(lambda: all(node.apps["activity"].gates.available for node in real_suite.nodes))
    redis(lambda r: r.set(key, 0))
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(fair.exchange, late)
        eventually(lambda: redis(lambda r: r.get(key)) == b"-1")
        fair.player()
        assert isinstance(waiting.exception(), SkuSoldOut)
    assert real_suite.rows(sku_orders, user_id=late) == []


@pytest.mark.parametrize("fault", ["failing", "losing_replies"])
def test_an_exchange_that_cannot_finish_is_cancelled_where_an_operator_can_see(suite, fault):
    fair, user = Fair(suite, price=5, stock=1), suite.user_with(5)
    with getattr(suite.faults, fault)("Spend"):
        with pytest.raises(Unavailable):
            fair.exchange(user, request_id="k")
        suite.clock.advance(minutes=16)
        eventually(lambda: next(fair.api.list_sku_orders(user_id=user)).state == SKU_ORDER_STATE_CANCELLED)
    with pytest.raises(RequestCancelled):
        fair.exchange(user, request_id="k")
    assert (suite.balance(user), fair.skus_left(), fair.quota(user).total_left) == (5, 1, 0)
    assert "cancelled: request 'k' was cancelled" in windfall("user", user, "--target", suite.target)

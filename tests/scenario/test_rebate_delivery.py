"""Each reward is paid once, whether by call, by event or by the recovery worker."""

import pytest

from tests.harness import at_once, eventually
from tests.scenario.rebates import DELIVERED, FAILED, PENDING, credit, states
from windfall.api.errors.v1 import errors_pb2
from windfall.credit.tables import accounts
from windfall.rebate.domain.orders import RewardState
from windfall.rebate.rewards import delivery
from windfall.rebate.rewards.messages import rewarded_message
from windfall.rebate.tables import orders, rewards
from windfall.store.schema import dead_letters


@pytest.fixture(autouse=True)
def points_and_a_draw(promotion):
    promotion.stock(3)
    promotion.put(credit(10), promotion.draw)


def recovered_order(promotion, user):
    """The user's one order, once the recovery worker has left none of its rewards pending."""
    promotion.suite.clock.advance(minutes=2)
    eventually(lambda: PENDING not in states(promotion.orders(user)[0]))
    return promotion.orders(user)[0]


def test_an_event_delivered_three_times_pays_once(suite, promotion):
    user = suite.new()
    promotion.check_in(user)
    events = [rewarded_message(reward) for reward in suite.rows(rewards, user_id=user)]
    assert len(events) == 2
    suite.emit("rebate", user, *events * 3)
    suite.emit("rebate", user, *events)
    assert promotion.holdings(user) == (10, 1)


@pytest.mark.parametrize("fault", ["failing", "losing_replies"])
def test_rewards_arrive_once_when_their_calls_fail(suite, promotion, fault):
    user, broken = suite.new(), getattr(suite.faults, fault)
    with broken("Grant"), broken("GrantDraws"):
        assert states(promotion.report(user)) == [PENDING, PENDING]
        assert suite.breaches() == []
        assert promotion.holdings(user) == (10, 1)
    assert states(recovered_order(promotion, user)) == [DELIVERED, DELIVERED]
    assert promotion.holdings(user) == (10, 1)


def test_a_retry_delivers_what_was_left_pending(suite, promotion):
    user = suite.new()
    with suite.faults.failing("GrantDraws"):
        assert states(promotion.report(user, request_id="K")) == [DELIVERED, PENDING]
    assert states(promotion.report(user, request_id="K")) == [DELIVERED, DELIVERED]


def test_a_stalled_peer_does_not_hold_the_reply(suite, promotion, monkeypatch):
    monkeypatch.setattr(delivery, "REPLY_WAIT_SECONDS", 0.1)
    user = suite.new()
    with suite.faults.holding("Grant") as stall:
        assert states(promotion.report(user))[0] == PENDING
        stall.wait_until_hit()
    assert states(recovered_order(promotion, user)) == [DELIVERED, DELIVERED]
    assert promotion.holdings(user) == (10, 1)


def test_a_sold_out_sku_fails_for_good_and_the_credit_is_still_paid(suite, promotion):
    users = [suite.new() for _ in range(10)]
    replies = dict(
        zip(users, at_once(lambda user: promotion.report(user, request_id="K"), users), strict=True)
    )
    assert (
        sorted(states(reply) for reply in replies.values())
        == [[DELIVERED] * 2] * 3 + [[DELIVERED, FAILED]] * 7
    )

    loser = next(user for user, reply in replies.items() if FAILED in states(reply))
    promotion.stock(100)
    suite.emit("rebate", loser, *map(rewarded_message, suite.rows(rewards, user_id=loser)))
    assert promotion.report(loser, request_id="K").rewards[1].failure.reason == errors_pb2.REASON_SKU_SOLD_OUT
    assert promotion.holdings(loser) == (10, 0)


def test_the_recovery_worker_learns_of_a_refusal_that_only_the_event_met(suite, promotion):
    user = suite.new()
    promotion.stock(0)
    with suite.faults.failing("GrantDraws"):
        promotion.report(user)
        suite.wait_for_events()
    promotion.stock(3)
    assert states(recovered_order(promotion, user)) == [DELIVERED, FAILED]
    assert promotion.holdings(user) == (10, 0)


def test_a_withdrawn_sku_fails_as_not_found(suite, promotion):
    promotion.stock(None, withdrawn=True)
    reward = promotion.report(suite.new()).rewards[1]
    assert (reward.state, reward.failure.reason) == (FAILED, errors_pb2.REASON_NOT_FOUND)
    assert reward.failure.metadata["id"] == promotion.id


def test_credit_that_the_account_cannot_hold_fails(suite, promotion):
    user = suite.user_with(1)
    [account], before = suite.rows(accounts, user_id=user), suite.dead_letters("credit")
    with suite.corrupted(accounts, account, lifetime_total=10**18):
        reward = promotion.report(user).rewards[0]
        suite.wait_for_events()
    [letter] = set(suite.dead_letters("credit")).difference(before)
    suite.run(
        suite.app("credit").store.catalog.write(lambda tx, ids: [tx.delete(dead_letters, (*ids,))], letter.id)
    )
    assert (reward.state, reward.failure.reason) == (FAILED, errors_pb2.REASON_LIMIT_EXCEEDED)
    assert promotion.holdings(user) == (1, 1)


def test_the_audit_catches_each_corruption(suite, promotion):
    user = suite.new()
    promotion.report(user)
    [order], (points, draw) = suite.rows(orders, user_id=user), sorted(suite.rows(rewards, user_id=user))

    assert suite.caught(rewards, points, amount=11) == {"ledger"}
    assert suite.caught(rewards, draw, state=RewardState.FAILED) == {"rebated-skus"}
    assert suite.caught(rewards, points) == {"ledger", "rebate-orders"}
    assert suite.caught(orders, order) == {"rebate-orders"}

"""Draws that are cut off between taking quota and recording the result."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import eventually
from tests.harness.activities import Fair
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import Transient


@pytest.fixture
def fair(suite):
    fair = Fair(suite, draws=5)
    fair.only_lamps(stock=10)
    return fair


def cut_off(fair, user, fault, **fields):
    with fault, pytest.raises(Transient):
        fair.draw(user, **fields)


def finished(fair, user):
    return [draw.result.title for draw in fair.draws(user) if draw.finished]


def test_a_retry_after_stock_was_taken_gets_the_same_prize_for_one_unit_and_one_chance(suite, fair):
    user = fair.player()
    cut_off(fair, user, suite.faults.losing_replies("BatchRoll"), request_id="K")
    [pending] = fair.draws(user)
    assert (pending.finished, pending.result.award_id, fair.lamps_left()) == (False, "", 9)
    assert suite.breaches() == []

    suite.client.strategy.update_blacklist(strategy_id=fair.id, add_user_ids=[user])
    retry = fair.draw(user, request_id="K")
    assert [(each.draw_id, each.title) for each in retry.results] == [(pending.result.draw_id, "lamp")]
    assert (retry.replayed, fair.lamps_left(), fair.quota(user).total_used) == (True, 9, 1)


def test_the_recovery_worker_finishes_a_draw_under_its_own_version_after_the_activity_closes(suite, fair):
    user = fair.player()
    cut_off(fair, user, suite.faults.failing("BatchRoll"), count=2)
    fair.only_lamps(stock=10, unlock_after=100)
    fair.put(state=pb.ACTIVITY_STATE_CLOSED)
    suite.clock.advance(minutes=2)
    assert eventually(lambda: finished(fair, user)) == ["lamp", "lamp"]
    suite.wait_for_events()
    assert len(list(suite.client.award.list_wins(user_id=user))) == 2


def test_an_unfinished_order_goes_first(suite, fair):
    user = fair.player()
    fair.only_lamps(stock=1)
    cut_off(fair, user, suite.faults.failing("BatchRoll"))
    assert fair.won(user) == ["points"]
    assert finished(fair, user) == ["points", "lamp"]


def test_a_draw_that_stalls_while_its_user_is_blacklisted_takes_no_stock(suite, fair):
    user = fair.player()
    with ThreadPoolExecutor(1) as pool:
        with suite.faults.holding("BatchRoll") as stall:
            stalled = pool.submit(fair.won, user)
            stall.wait_until_hit()
            suite.client.strategy.update_blacklist(strategy_id=fair.id, add_user_ids=[user])
            suite.clock.advance(minutes=2)
            assert eventually(lambda: finished(fair, user)) == ["thanks"]
            suite.client.strategy.update_blacklist(strategy_id=fair.id, remove_user_ids=[user])
        assert stalled.result() == ["thanks"]
    assert fair.lamps_left() == 10


def test_a_draw_that_stalls_until_its_seed_is_revealed_gets_the_recorded_result(suite, fair):
    user, strategy = fair.player(), suite.client.strategy
    version = strategy.get_current_version(strategy_id=fair.id).version
    with ThreadPoolExecutor(1) as pool:
        with suite.faults.holding("BatchRoll") as stall:
            stalled = pool.submit(fair.won, user)
            stall.wait_until_hit()
            suite.clock.advance(minutes=2)
            assert eventually(lambda: finished(fair, user)) == ["lamp"]
            strategy.retire_version(strategy_id=fair.id, version=version)
            strategy.reveal_seed(strategy_id=fair.id, version=version)
        assert stalled.result() == ["lamp"]
    assert fair.lamps_left() == 9


def test_a_draw_outlives_a_caller_who_hangs_up(suite, fair):
    user, hasty = fair.player(), suite.client_of("hasty")
    with ThreadPoolExecutor(1) as thread, suite.faults.holding("BatchRoll") as fault:
        drawing = thread.submit(hasty.activity.draw, user_id=user, activity_id=fair.id)
        fault.wait_until_hit()
        hasty.close()
        assert isinstance(drawing.exception(), Transient)
    assert eventually(lambda: finished(fair, user)) == ["lamp"]


def test_no_quota_is_taken_while_the_strategy_service_is_away(suite, fair):
    user = fair.player()
    cut_off(fair, user, suite.faults.failing("GetCurrentVersion"))
    assert fair.quota(user).total_used == 0

import pytest

from tests.harness import at_once
from tests.harness.activities import Fair
from tests.scenario.rebates import DELIVERED, credit, states
from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.api.rebate.v1.rebate_pb2 import REWARD_STATE_UNPAID
from windfall.api.strategy.v1.strategy_pb2 import Pity, Prize, Strategy
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import recompute
from windfall.credit.tables import budgets
from windfall.errors import EtagMismatch, NotFound, Unavailable
from windfall.rebate.tables import rewards
from windfall.strategy.tables import outcomes


def cap(client, campaign, total, **fields):
    return client.credit.put_budget(budget=Budget(campaign=campaign, total=total, **fields))


def spent(client, campaign):
    return client.credit.get_budget(campaign=campaign).spent


@pytest.fixture
def fair(suite):
    """Each draw wins 10 points, or else the fallback: 1 to 100 points."""
    fair = Fair(suite, draws=100)
    fair.ten = fair.only(credit={"min": 10})
    return fair


def test_a_budget_is_changed_only_under_its_present_etag(suite, client):
    campaign = suite.new("campaign")

    def put(total, etag):
        return client.credit.put_budget(budget=Budget(campaign=campaign, total=total), etag=etag).etag

    first = put(5, "")
    assert put(7, first) == put(7, first) == client.credit.get_budget(campaign=campaign).etag != first
    with pytest.raises(EtagMismatch):
        put(9, first)
    assert client.credit.get_budget(campaign=campaign).budget.total == 7


def test_prizes_and_rebates_share_a_budget_to_the_last_point(suite, client, promotion):
    promotion.offer(credit={"min": 10})
    promotion.put(credit(10), promotion.draw)
    cap(client, promotion.id, 250)

    def play(user):
        [rebate, _] = promotion.check_in(user).rewards
        [prize] = client.activity.draw(user_id=user, activity_id=promotion.id).results
        assert prize.amount or prize.award_id == "windfall.nothing"
        assert rebate.state in (DELIVERED, REWARD_STATE_UNPAID)
        return prize.amount + rebate.credit.amount * (rebate.state == DELIVERED)

    users = [suite.new() for _ in range(24)]
    assert sum(at_once(play, users)) == 250 == spent(client, promotion.id)
    suite.wait_for_events()
    assert sum(map(suite.balance, users)) == 250


def test_raising_it_pays_again_and_lowering_it_stops_at_once(suite, client, promotion):
    promotion.put(credit(10), credit(3), credit(7, "CNY"))
    cap(client, promotion.id, 5)
    assert states(promotion.report(suite.new())) == [REWARD_STATE_UNPAID, DELIVERED, DELIVERED]
    cap(client, promotion.id, 10_000)
    assert states(promotion.report(suite.new())) == [DELIVERED] * 3
    cap(client, promotion.id, 16)
    assert states(promotion.report(suite.new())) == [REWARD_STATE_UNPAID] * 2 + [DELIVERED]
    with pytest.raises(NotFound):
        client.credit.get_budget(campaign=promotion.id, unit="CNY")


def test_a_prize_falls_back_and_the_draw_can_still_be_verified(client, fair):
    prizes = [Prize(award_id=fair.ten, rate="100%", stock=50), Prize(award_id=fair.thanks, rate="0%")]
    client.strategy.put_strategy(strategy=Strategy(id=fair.id, prizes=prizes, fallback_award_id=fair.lamp))
    cap(client, fair.id, 25)
    user = fair.player()
    assert [result.award_id for result in fair.draw(user, 4).results] == [fair.ten] * 2 + [fair.lamp] * 2
    assert fair.lamps_left() == 48  # an unpaid prize takes no stock
    assert list(fair.draws(user)[0].decision.over_budget_award_ids) == [fair.ten]
    version = client.strategy.get_current_version(strategy_id=fair.id).version
    client.strategy.retire_version(strategy_id=fair.id, version=version)
    client.strategy.reveal_seed(strategy_id=fair.id, version=version)
    result = recompute(Proof.fetch(client, user, ""), [])
    assert (result.verified, result.on_trust, result.faults) == (4, 2, [])


def test_a_blacklisted_user_gains_nothing_when_it_runs_out(client, fair):
    prizes = [Prize(award_id=fair.lamp, rate="100%"), Prize(award_id=fair.thanks, rate="0%")]
    strategy = Strategy(id=fair.id, prizes=prizes, fallback_award_id=fair.lamp, blacklist_award_id=fair.ten)
    client.strategy.put_strategy(strategy=strategy)
    client.strategy.update_blacklist(strategy_id=fair.id, add_user_ids=[user := fair.player()])
    cap(client, fair.id, 10)
    assert [result.award_id for result in fair.draw(user, 2).results] == [fair.ten, fair.thanks]


def test_an_unpaid_guarantee_stands(client, fair):
    prizes = Prize(award_id=fair.thanks, rate="100%"), Prize(award_id=fair.ten, rate="0%")
    fair.odds(*prizes, pity=[Pity(award_ids=[fair.ten], within=2)])
    cap(client, fair.id, 0)
    user = fair.player()
    assert fair.won(user, 3) == ["thanks"] * 3
    cap(client, fair.id, 10)
    assert [result.amount for result in fair.draw(user, 2).results] == [10, 0]


def test_a_retried_draw_is_charged_once(client, fair):
    cap(client, fair.id, 1000)
    user = fair.player()
    with fair.suite.faults.losing_replies("BatchRoll"), pytest.raises(Unavailable):
        fair.draw(user, 3, request_id="once")
    assert sum(result.amount for result in fair.draw(user, 3, request_id="once").results) == 30
    assert spent(client, fair.id) == 30


def test_payments_go_on_from_the_local_allowance_without_the_pool(suite, client, fair):
    cap(client, fair.id, 10_000)
    user = fair.player()
    fair.draw(user)
    with suite.faults.failing("RefillBudget") as fault:
        assert [fair.draw(user).results[0].amount for _ in range(5)] == [10] * 5
    assert fault.hits == 0


def test_the_audit_catches_overspending(suite, client, fair, promotion):
    promotion.put(credit(10), campaign=fair.id)
    cap(client, fair.id, 20)
    user = fair.player()
    fair.draw(user), promotion.report(user)
    [pool], [prize] = suite.rows(budgets.table, owner=fair.id), suite.rows(outcomes, user_id=user)
    assert suite.caught(budgets.table, pool, peak=19) == {"budgets"}
    assert suite.caught(outcomes, prize, amount=9) == {"budget-slices"}
    assert "budget-slices" in suite.caught(rewards, suite.rows(rewards, user_id=user)[0], amount=9)

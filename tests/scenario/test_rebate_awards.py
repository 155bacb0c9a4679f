"""Rewards that are awards, or random amounts."""

from datetime import timedelta

import pytest

from tests.harness.losses import intercepted, outcomes, repair
from tests.harness.operating import ADDRESS, command, frozen, get_win, recover
from tests.scenario.rebates import DELIVERED, amounts, credit, states
from windfall.api.award.v1 import award_pb2
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.api.query.v1.query_pb2 import RECORD_KIND_REWARD
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.award.tables import wins
from windfall.cli.statement.build import build_statement
from windfall.errors import NotFound

UNPAID, CAPPED = pb.REWARD_STATE_UNPAID, pb.REWARD_STATE_CAPPED


def giving(promotion, **award):
    promotion.client.award.put_award(award={"id": promotion.id, **award})
    return promotion.put(pb.RewardTerms(award_id=promotion.id))


def earn(promotion, user=""):
    """Gives the new win."""
    user = user or promotion.suite.new()
    [reward] = promotion.report(user, request_id="order").rewards
    promotion.suite.wait_for_events()
    return {"user_id": user, "draw_id": reward.award.draw_id}


def take_back(promotion, win):
    [takeback] = promotion.reverse(win["user_id"], "order", request_id="refund").takebacks
    assert takeback.draw_id == win["draw_id"]
    return takeback.settled, takeback.recovered, takeback.shortfall


def test_a_random_amount_is_the_same_on_a_retry_and_is_what_the_budget_counts(suite, client, promotion):
    client.credit.put_budget(budget={"campaign": promotion.id, "total": 150})
    promotion.put(credit(10, up_to=30))
    users = [suite.new() for _ in range(20)]
    replies = [promotion.report(user, request_id="one") for user in users]
    assert [promotion.report(user, request_id="one").rewards for user in users[:3]] == [
        each.rewards for each in replies[:3]
    ]
    paid = [amounts(each)[0] for each in replies if states(each) == [DELIVERED]]
    assert len(set(paid)) > 1 and all(10 <= amounts(each)[0] <= 30 for each in replies)
    assert (
        sum(map(suite.balance, users)) == sum(paid) == client.credit.get_budget(campaign=promotion.id).spent
    )
    assert all(amounts(each)[0] > 150 - sum(paid) for each in replies if states(each) != [DELIVERED])


def test_random_amounts_fill_a_cap_exactly_and_a_reversal_takes_what_was_given(suite, promotion):
    promotion.put(credit(10, up_to=19), caps=[{"period": "PERIOD_EVER", "credit": {"amount": 25}}])
    user = suite.new()
    first, *_, last = (promotion.report(user, request_id=id) for id in "abcd")
    assert (suite.balance(user), states(last)) == (25, [CAPPED])
    promotion.reverse(user, "a")
    assert suite.balance(user) == 25 - amounts(first)[0]


def test_an_award_becomes_one_win_that_support_and_search_can_find(suite, client, promotion):
    giving(promotion, title="A mug", physical={})
    win = earn(promotion)
    assert earn(promotion, win["user_id"]) == win
    [found] = client.award.list_wins(user_id=win["user_id"])
    assert (found.title, found.campaign, found.state) == (
        "A mug",
        promotion.id,
        award_pb2.WIN_STATE_UNCLAIMED,
    )
    [record] = client.query.search_records(user_id=win["user_id"])
    assert (record.kind, record.id, record.award_id) == (RECORD_KIND_REWARD, win["draw_id"], promotion.id)
    assert f"earned by {promotion.id}" in command(suite, "user", win["user_id"])
    assert suite.caught(wins, *suite.rows(wins, **win), award_id="another") == {"wins"}


def test_an_award_of_credit_keeps_to_the_budget_and_is_a_prize_in_the_statement(suite, client, promotion):
    client.credit.put_budget(budget={"campaign": promotion.id, "total": 50})
    giving(promotion, credit={"min": 30, "max": 40})
    user = earn(promotion)["user_id"]
    [unpaid] = promotion.report(user).rewards
    suite.wait_for_events()
    assert (unpaid.state, unpaid.award.draw_id, len(suite.rows(wins, user_id=user))) == (UNPAID, "", 1)
    statement, paid = build_statement(client, promotion.id, None, None, "UTC"), suite.balance(user)
    assert [(each.flow, each.funded, each.paid) for each in statement.money] == [
        ("prizes", paid, paid),
        ("total", paid, paid),
    ]
    assert [note.amount for note in statement.notes] == [unpaid.award.credit.amount]
    assert 30 <= paid <= 40 and statement.faults == []


def test_a_reversal_voids_the_win_and_says_if_the_user_keeps_any_of_it(suite, client, promotion):
    giving(promotion, physical={})
    waiting, shipped = earn(promotion), earn(promotion)
    client.award.claim_win(**shipped, address=ADDRESS), client.award.ship_win(**shipped, tracking="SF1")
    giving(promotion, credit={"min": 5})
    kept, spent = earn(promotion), earn(promotion)
    client.credit.spend(user_id=spent["user_id"], amount=1)
    for win, shortfall in ((waiting, 0), (shipped, 1), (kept, 0), (spent, 1)):
        assert take_back(promotion, win) == take_back(promotion, win) == (True, 1 - shortfall, shortfall)
        assert (get_win(suite, win).state, suite.balance(win["user_id"])) == (award_pb2.WIN_STATE_VOIDED, 0)


@pytest.mark.parametrize(("collect", "kept"), [(False, 5), (True, 1)])
def test_later_earnings_pay_for_a_spent_award_of_credit_if_the_rebate_says_so(
    suite, promotion, collect, kept
):
    giving(promotion, credit={"min": 5})
    promotion.put(pb.RewardTerms(award_id=promotion.id), collect_shortfall=collect)
    win = earn(promotion)
    suite.client.credit.spend(user_id=win["user_id"], amount=4)
    take_back(promotion, win)
    promotion.report(win["user_id"])
    suite.wait_for_events()
    assert suite.balance(win["user_id"]) == kept


def test_a_reversal_waits_for_a_win_whose_event_was_lost_until_that_is_repaired(suite, promotion):
    giving(promotion, credit={"min": 5})
    with intercepted(suite, lost_to=["award", "query"]):
        win = earn(promotion)
    assert take_back(promotion, win) == (False, 0, 0)
    assert outcomes(repair(suite)) == {"award AwardRewarded repaired": 1, "query AwardRewarded repaired": 1}
    recover(suite, lambda: promotion.orders(win["user_id"])[0].takebacks[0].settled)
    assert (get_win(suite, win).state, suite.balance(win["user_id"])) == (award_pb2.WIN_STATE_VOIDED, 0)


def test_a_frozen_users_win_is_held(suite, promotion):
    giving(promotion, physical={"claim_within": timedelta(days=1)})
    with frozen(suite, user := suite.new()):
        assert get_win(suite, earn(promotion, user)).held


def test_a_rebate_gives_its_copy_of_an_award_until_it_is_put_again(suite, client, promotion):
    giving(promotion, title="Old", nothing={})
    client.award.put_award(award={"id": promotion.id, "title": "New", "nothing": {}})
    assert get_win(suite, earn(promotion)).title == "Old"
    changes = [giving(promotion, title="New", nothing={}).change for _ in "ab"]
    assert (changes, get_win(suite, earn(promotion)).title) == ([CHANGE_UPDATED, CHANGE_UNCHANGED], "New")
    with pytest.raises(NotFound):
        promotion.put(pb.RewardTerms(award_id="no-such-award"))

"""Ending a campaign, and refunding the draws that were bought and not used."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import at_once
from tests.harness.activities import Fair
from tests.harness.operating import command, freeze, logged, recover
from tests.scenario.rebates import credit
from windfall.activity.tables import endings, refunds
from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_DRAFT, DrawsTotal
from windfall.api.query.v1.query_pb2 import RECORD_KIND_REFUND
from windfall.api.rebate.v1.rebate_pb2 import REBATE_STATE_CLOSED, Rebate
from windfall.api.redpacket.v1.redpacket_pb2 import OUTCOME_CLOSED, Rain
from windfall.errors import ActivityNotOpen, NotFound, QuotaExhausted, Unavailable


@pytest.fixture
def fair(suite):
    """Five draws cost 52, and win nothing."""
    fair = Fair(suite, draws=5, price=52)
    fair.only(nothing={})
    return fair


def buy(fair, user=None):
    user = user or fair.suite.new()
    fair.suite.client.credit.grant(user_id=user, amount=52)
    return {"user_id": user, "order_id": fair.exchange(user).order_id}


def refund(fair, order):
    return fair.api.refund_exchange(**order, reason="asked")


def add_rain_and_rebate(suite, campaign):
    """Returns the rain's funder."""
    funder, ids = suite.user_with(100), {"id": campaign, "campaign": campaign}
    suite.client.redpacket.put_rain(rain=Rain(**ids, funder_id=funder, total=100, count=10))
    suite.client.rebate.put_rebate(rebate=Rebate(**ids, behavior=campaign, rewards=[credit(5)]))
    return funder


def is_finished(suite, campaign):
    return suite.rows(endings, campaign=campaign)[0].tried_at is None


@pytest.mark.core
def test_an_exchange_is_refunded_once_for_the_draws_that_are_left(suite, client, fair):
    order = buy(fair)
    user = order["user_id"]
    fair.draw(user, 2)
    replies = at_once(lambda _: refund(fair, order), range(4))
    assert {(each.draws, each.amount, each.unit) for each in replies} == {(3, 31, "points")}
    assert sum(not each.replayed for each in replies) == 1
    assert (suite.balance(user), fair.quota(user).total_left) == (31, 0)
    [listed] = fair.api.list_sku_orders(user_id=user)
    assert (listed.refunded, listed.revoked_draws) == (31, 3)
    suite.wait_for_events()
    [record] = client.query.search_records(user_id=user, kinds=[RECORD_KIND_REFUND])
    assert (record.amount, record.count) == (31, 3)
    assert [action for action, _, _ in logged(suite, user_id=user)] == ["refund exchange"]
    assert suite.caught(refunds, suite.rows(refunds, **order)[0], amount=52) == {"exchanges", "ledger"}


def test_draws_count_as_used_in_the_order_in_which_they_were_got(suite, fair):
    first = buy(fair)
    user = first["user_id"]
    second = buy(fair, user)
    fair.grant(user)
    fair.draw(user, 6)
    with pytest.raises(QuotaExhausted, match="have all been used"):
        refund(fair, first)
    assert "got 41 points back, for 4 draws" in command(
        suite, "refund", *second.values(), "--reason", "asked"
    )
    assert len(fair.draw(user, 5).results) == 5  # the grant is whole, and so are its caps


def test_draws_for_one_day_are_refunded_only_on_that_day(suite, fair):
    fair.offer(today_only=True)
    with suite.clock.stopped():
        today, yesterday = buy(fair), buy(fair)
        assert refund(fair, today).amount == 52
        suite.clock.advance(days=1)
        with pytest.raises(QuotaExhausted):
            refund(fair, yesterday)


def test_only_a_completed_exchange_is_refunded(suite, fair):
    user = suite.new()
    with pytest.raises(NotFound):
        refund(fair, {"user_id": user, "order_id": fair.grant(user).order_id})


def test_a_buyer_who_draws_during_a_refund_has_each_draw_or_its_price(suite, fair):
    order = buy(fair)
    user = order["user_id"]
    outcomes = at_once(lambda number: fair.draw(user) if number else refund(fair, order), range(5))
    drawn = sum(hasattr(each, "results") for each in outcomes)
    assert (outcomes[0].draws, suite.balance(user)) == (5 - drawn, 52 * (5 - drawn) // 5)


def test_a_refund_is_finished_after_its_replies_were_lost(suite, fair):
    order = buy(fair)
    with suite.faults.losing_replies("Refund"), pytest.raises(Unavailable):
        refund(fair, order)
    assert suite.breaches() == []
    recover(suite, lambda: suite.rows(refunds, **order)[0].tried_at is None)
    assert suite.balance(order["user_id"]) == 52


def test_the_command_closes_everything_and_reports_what_is_owed(suite, client, fair):
    funder, user = add_rain_and_rebate(suite, fair.id), buy(fair)["user_id"]
    fair.only_lamps()
    first = fair.draw(user, request_id="D")
    suite.wait_for_events()
    entries = logged(suite, campaign=fair.id)
    planned = command(suite, "end", fair.id, "--dry-run", "--json")
    assert [planned[f"closed_{kind}_ids"] for kind in ("activity", "rain", "rebate")] == [[fair.id]] * 3
    assert planned["unused_draws"] == [{"unit": "points", "exchanges": "1", "draws": "4", "amount": "41"}]
    assert [(each["state"], each["count"]) for each in planned["undelivered_wins"]] == [("unclaimed", 1)]
    assert planned["unpaid_credit"] == [{"unit": "points", "item": "in open packets", "amount": 100}]
    assert logged(suite, campaign=fair.id) == entries and fair.api.get_activity(activity_id=fair.id).open_now

    printed = command(suite, "end", fair.id, "--reason", "over")
    assert printed.count("Closed the") == 3 and "4 draws of 1 exchange" in printed
    with pytest.raises(ActivityNotOpen):
        fair.draw(user)
    assert fair.draw(user, request_id="D").results == first.results
    assert client.redpacket.grab(packet_id=fair.id, user_id=user).outcome == OUTCOME_CLOSED
    assert not client.rebate.report_behavior(user_id=user, behavior=fair.id).rewards
    suite.wait_for_events()
    assert (suite.balance(funder), suite.balance(user)) == (100, 0)
    assert "was open" in command(suite, "end", fair.id)
    actions = sorted(action for action, _, _ in logged(suite, campaign=fair.id, actor="ops"))
    assert actions == ["close rain", "end campaign", "put activity", "put rebate"]


def test_every_buyer_is_refunded_even_one_who_is_frozen(suite, fair):
    unused, partly, used = (buy(fair)["user_id"] for _ in range(3))
    given = fair.player()
    buy(fair, unused)
    fair.draw(partly, 4), fair.draw(used, 5)
    freeze(suite, partly)
    expected = [DrawsTotal(unit="points", exchanges=3, draws=11, amount="114")]
    for validate_only in (True, False, False):
        reply = fair.api.end_campaign(campaign=fair.id, refund_draws=True, validate_only=validate_only)
        assert (list(reply.refunded), list(reply.unused)) == (expected, [])
        assert suite.balance(unused) == (0 if validate_only else 104)
    assert [suite.balance(user) for user in (partly, used, given)] == [10, 0, 0]


def test_an_exchange_that_was_under_way_is_refunded_too(suite, fair):
    user = suite.user_with(52)
    with ThreadPoolExecutor() as pool:
        with suite.faults.holding("Spend") as fault:
            buying = pool.submit(fair.exchange, user)
            fault.wait_until_hit()
            assert not fair.api.end_campaign(campaign=fair.id, refund_draws=True).refunded
        buying.result()
    recover(suite, lambda: is_finished(suite, fair.id))
    assert (suite.balance(user), fair.quota(user).total_left) == (52, 0)


def test_an_ending_reaches_a_service_that_was_down_with_no_further_call(suite, client, fair):
    add_rain_and_rebate(suite, fair.id)
    with suite.faults.failing("CloseRebates"), pytest.raises(Unavailable):
        fair.api.end_campaign(campaign=fair.id)
    assert client.redpacket.grab(packet_id=fair.id, user_id=suite.new()).outcome == OUTCOME_CLOSED
    recover(suite, lambda: is_finished(suite, fair.id))
    assert client.rebate.get_rebate(rebate_id=fair.id).rebate.state == REBATE_STATE_CLOSED


def test_a_campaign_needs_no_activity_but_must_exist(suite, client):
    campaign = suite.new("campaign")
    with pytest.raises(NotFound):
        client.activity.end_campaign(campaign=campaign)
    add_rain_and_rebate(suite, campaign)
    assert client.activity.end_campaign(campaign=campaign).closed_rebate_ids == [campaign]


def test_a_draft_stays_hidden(suite, fair):
    fair.put(state=ACTIVITY_STATE_DRAFT)
    assert not fair.api.end_campaign(campaign=fair.id).closed_activity_ids
    assert fair.api.get_activity(activity_id=fair.id).activity.state == ACTIVITY_STATE_DRAFT

"""Lotteries: entering, closing, drawing, replacing and cancelling."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.lottery import PRICE, Tombola
from tests.harness.operating import freeze, frozen, get_win, logged, recover, unfreeze
from tests.harness.suite import invalid
from windfall.activity.lottery import cancelling, closing, drawing
from windfall.activity.tables import entrants, lottery_winners
from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.api.award.v1.award_pb2 import WIN_STATE_UNCLAIMED, WIN_STATE_VOIDED, Award
from windfall.api.query.v1.query_pb2 import RECORD_KIND_ENTRY, RECORD_KIND_LOTTERY, RECORD_KIND_REFUND
from windfall.cli.statement.build import build_statement
from windfall.errors import (
    Degraded,
    InsufficientCredit,
    LimitExceeded,
    NotFound,
    NotInSegment,
    PriceChanged,
    Unavailable,
    UserFrozen,
    WrongLotteryState,
)
from windfall.rpc import timestamp
from windfall.runtime.rewriting import rewrite_rows
from windfall.values import HOUR


def refused_as(state, call, *arguments, **fields):
    with pytest.raises(WrongLotteryState) as refusal:
        call(*arguments, **fields)
    assert refusal.value.metadata["state"] == state


def in_hours(suite, hours):
    return timestamp(suite.clock() + hours * HOUR)


def win_of(suite, winner):
    return get_win(suite, {"user_id": winner.user_id, "draw_id": winner.draw_id})


def fail_once(monkeypatch, module, name, lottery_id):
    """As if the process had died just before this step of one lottery."""
    step, failed = getattr(module, name), []

    async def broken(app, subject, *rest):
        if not failed and lottery_id in repr((subject, rest)):
            failed.append(name)
            raise Unavailable
        return await step(app, subject, *rest)

    monkeypatch.setattr(module, name, broken)


@pytest.mark.core
def test_paid_tickets_are_drawn_at_the_set_time_and_delivered_as_wins(suite, client):
    times = {
        "begin_time": in_hours(suite, 1),
        "end_time": in_hours(suite, 2),
        "draw_time": in_hours(suite, 3),
    }
    lottery, users = Tombola(suite, **PRICE, **times, max_tickets=3), [suite.user_with(30) for _ in range(5)]
    promised = lottery.status()
    refused_as("not_begun", lottery.enter, users[0])
    suite.clock.advance(hours=1)
    for user in users:
        assert lottery.enter(user, tickets=2).paid[0].amount == 20
    refused_as("open", lottery.draw)

    suite.clock.advance(hours=1)
    suite.work_until(lambda: lottery.status().state == pb.LOTTERY_STATE_CLOSED)
    refused_as("closed", lottery.enter, users[0])
    refused_as("closed", lottery.draw)
    closed = lottery.status()
    assert (closed.entrant_count, closed.ticket_count, closed.seed) == (5, 10, "")

    suite.clock.advance(hours=1)
    suite.work_until(lambda: lottery.status().seed)
    drawn, (first, *seconds) = lottery.status(), lottery.winners()
    assert (drawn.rules_commitment, drawn.entrants_digest) == (
        promised.rules_commitment,
        closed.entrants_digest,
    )
    suite.wait_for_events()
    assert win_of(suite, first).state == WIN_STATE_UNCLAIMED
    lucky = {each.user_id for each in seconds}
    assert [suite.balance(user) for user in users] == [110 if user in lucky else 10 for user in users]
    assert lottery.verified() == len({first.user_id, *lucky}) == 3
    assert client.activity.get_lottery(lottery_id=lottery.id, user_id=first.user_id).entry.winner == first

    statement = build_statement(client, lottery.id, None, None, "UTC")
    assert [(each.funded, each.paid) for each in statement.money if each.flow == "prizes"] == [(200, 200)]
    assert ([(each.item, each.amount) for each in statement.notes], statement.faults) == (
        [("tickets sold", 100)],
        [],
    )
    suite.work_until(lambda: len(list(client.query.search_records(campaign=lottery.id))) == 8)
    kinds = sorted(each.kind for each in client.query.search_records(campaign=lottery.id))
    assert kinds == sorted([RECORD_KIND_ENTRY] * 5 + [RECORD_KIND_LOTTERY] * 3)


def test_five_prizes_and_three_entrants_leave_the_last_two_prizes(suite):
    lottery = Tombola(suite, first=2, second=3)
    users = lottery.invite(3)
    assert [tier.prizes_left for tier in lottery.draw("second").tiers] == [0, 2]
    assert [tier.prizes_left for tier in lottery.draw("first").tiers] == [0, 2]
    assert sorted(each.user_id for each in lottery.winners()) == sorted(users)
    assert [each.tier_id for each in lottery.winners()] == ["first", "first", "second"]

    assert not lottery.replace(lottery.winners()[0].user_id).HasField("replacement")
    assert [tier.prizes_left for tier in lottery.status().tiers] == [1, 2]
    assert lottery.verified() == 3


def test_a_lottery_that_nobody_entered_is_drawn_with_every_prize_left(suite):
    lottery = Tombola(suite)
    drawn = lottery.draw()
    assert (drawn.state, [tier.prizes_left for tier in drawn.tiers]) == (pb.LOTTERY_STATE_DRAWN, [1, 2])
    assert lottery.verified() == 0


@pytest.mark.core
def test_an_absent_winner_is_replaced_by_one_who_has_not_won_and_the_proof_still_verifies(suite):
    lottery = Tombola(suite)
    lottery.invite(6)
    halfway = lottery.draw("second", reason="on stage")
    assert (halfway.state, halfway.seed) == (pb.LOTTERY_STATE_DRAWING, "")
    absent, present = lottery.winners()
    suite.wait_for_events()
    stand_in = lottery.replace(absent.user_id).replacement
    assert lottery.replace(absent.user_id).replacement == stand_in
    last = lottery.replace(stand_in.user_id).replacement  # perhaps before their win is recorded
    with pytest.raises(NotFound):
        lottery.replace(suite.new())
    assert lottery.draw() == lottery.draw("first")

    assert len({each.user_id for each in lottery.winners()}) == lottery.verified() == 5
    suite.wait_for_events()
    recover(suite, lambda: win_of(suite, stand_in).void.settled)
    assert win_of(suite, absent).state == WIN_STATE_VOIDED
    assert [suite.balance(each.user_id) for each in (absent, stand_in, present, last)] == [0, 0, 100, 100]
    log = [each for each in logged(suite, campaign=lottery.id) if each[0].startswith(("draw", "replace"))]
    assert [action for action, _, _ in log] == ["draw lottery", *["replace winner"] * 2, "draw lottery"]
    assert (log[1][1]["winner"], log[1][2]["winner"]) == (absent.user_id, stand_in.user_id)


def test_draws_and_replacements_at_the_same_time_give_each_prize_once(suite):
    lottery = Tombola(suite, second=3)
    lottery.invite(9)
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda tiers: lottery.draw(*tiers), [(), ("first",), ("second",)] * 2))
        absent = [each.user_id for each in lottery.winners()[:3]]
        replaced = list(threads.map(lottery.replace, absent * 2))
    assert [each.replacement for each in replaced[:3]] == [each.replacement for each in replaced[3:]]
    assert len({each.user_id for each in lottery.winners()}) == lottery.verified() == 7


def test_a_public_value_is_taken_only_if_it_was_named_and_only_after_closing(suite):
    plain, lottery = (
        Tombola(suite),
        Tombola(suite, public_value_source="the index", draw_time=in_hours(suite, 1)),
    )
    with invalid("public_value"):
        plain.draw(public_value="3141.59")
    assert plain.status().state == pb.LOTTERY_STATE_OPEN
    lottery.invite(4)
    refused_as("open", lottery.draw, public_value="3141.59")
    suite.clock.advance(hours=2)
    suite.work_until(lambda: lottery.status().state == pb.LOTTERY_STATE_CLOSED)
    with invalid("public_value"):
        lottery.draw()
    lottery.draw("second", public_value="3141.59")
    with invalid("public_value"):
        lottery.draw(public_value="2718.28")
    assert (lottery.draw().public_value, lottery.verified()) == ("3141.59", 3)


def test_an_entry_is_paid_once_and_stays_within_the_limit(suite):
    lottery, user = Tombola(suite, **PRICE, max_tickets=3), suite.user_with(25)
    with pytest.raises(PriceChanged, match="now asks 10 points"):
        lottery.enter(user, request_id="once", tickets=2, expected_prices=[{"amount": 0}])
    first = lottery.enter(user, request_id="once", tickets=2)
    with pytest.raises(InsufficientCredit):
        lottery.enter(user)
    with pytest.raises(LimitExceeded):
        lottery.enter(user, tickets=2)
    assert lottery.give({user: 3}).changed_count == 1  # one more, as they have bought two
    lottery.close()
    again = lottery.enter(user, request_id="once", tickets=2)
    assert (again.replayed, again.order_id, again.entrant) == (True, first.order_id, first.entrant)
    assert (suite.balance(user), lottery.tickets()) == (5, {user: 3})
    assert list(suite.client.activity.list_sku_orders(user_id=user)) == []


def test_a_price_in_two_units_is_paid_and_refunded_whole(suite):
    lottery = Tombola(suite, prices=[{"amount": 10}, {"unit": "CNY", "amount": 3}], max_tickets=2)
    user = suite.user_with(20)
    with pytest.raises(InsufficientCredit):
        lottery.enter(user)
    suite.client.credit.grant(user_id=user, unit="CNY", amount=6)
    lottery.enter(user, tickets=2, expected_prices=[{"unit": "CNY", "amount": 3}, {"amount": 10}])
    assert (suite.balance(user), suite.balance(user, "CNY")) == (0, 0)
    lottery.cancel()
    assert (suite.balance(user), suite.balance(user, "CNY")) == (20, 6)


@pytest.mark.parametrize("stop", ["close", "cancel"])
def test_an_entry_that_is_being_paid_for_when_entries_stop_is_refunded(suite, stop):
    lottery, early, late = Tombola(suite, **PRICE), suite.user_with(10), suite.user_with(10)
    lottery.enter(early)
    with ThreadPoolExecutor(1) as thread:
        with suite.faults.stalling_replies("Spend") as spend:
            entering = thread.submit(lottery.enter, late)
            spend.wait_until_hit()
            assert suite.balance(late) == 0
            getattr(lottery, stop)()
        refused_as("closed", entering.result)
    assert (suite.balance(late), lottery.tickets()) == (10, {early: 1})
    assert suite.balance(early) == (10 if stop == "cancel" else 0)


def test_a_paid_entry_that_was_interrupted_is_finished_by_the_worker(suite):
    lottery, user = Tombola(suite, **PRICE), suite.user_with(10)
    with suite.faults.losing_replies("Spend"), pytest.raises(Unavailable):
        lottery.enter(user)
    recover(suite, lambda: lottery.tickets() == {user: 1})
    assert suite.balance(user) == 0


def test_a_cancellation_refunds_each_entry_once_even_if_it_is_interrupted(suite, client, monkeypatch):
    monkeypatch.setattr(cancelling, "REFUNDS_AT_ONCE", 2)
    lottery, users = Tombola(suite, **PRICE, max_tickets=3), [suite.user_with(30) for _ in range(6)]
    for user in users:
        lottery.enter(user)
        lottery.enter(user, tickets=2)
    lottery.invite(1)
    with suite.faults.losing_replies("Refund"), pytest.raises(Unavailable):
        lottery.cancel()
    recover(suite, lambda: lottery.status().state == pb.LOTTERY_STATE_CANCELLED)
    assert lottery.cancel().seed == ""
    assert [suite.balance(user) for user in users] == [30] * 6
    for call in (lottery.draw, lottery.close, lambda: lottery.enter(users[0]), lambda: lottery.invite(1)):
        refused_as("cancelled", call)
    suite.wait_for_events()
    refunds = {"campaign": lottery.id, "kinds": [RECORD_KIND_REFUND]}
    suite.work_until(lambda: sum(each.amount for each in client.query.search_records(**refunds)) == 180)
    assert {(each.lottery_id, each.sku_id) for each in client.query.search_records(**refunds)} == {
        (lottery.id, "")
    }


def test_a_lottery_that_has_drawn_a_tier_cannot_be_cancelled(suite):
    lottery = Tombola(suite)
    lottery.draw("second")
    refused_as("drawing", lottery.cancel)


@pytest.mark.parametrize(
    ("module", "step"), [(closing, "shut_fences"), (closing, "count_entrants"), (drawing, "pick_places")]
)
def test_a_draw_that_stops_half_way_is_finished_by_the_workers(suite, monkeypatch, module, step):
    lottery = Tombola(suite, draw_time=in_hours(suite, 1))
    lottery.invite(4)
    fail_once(monkeypatch, module, step, lottery.id)
    suite.clock.advance(hours=1)
    suite.work_until(lambda: lottery.status().HasField("close_time"))
    recover(suite, lambda: lottery.status().seed)
    assert lottery.verified() == 3


def test_the_terms_are_fixed_by_the_first_entry(suite, client):
    lottery = Tombola(suite)
    first = lottery.status()
    lottery.give({suite.new(): 1}, validate_only=True)
    lottery.put(max_tickets=2, public_value_source="the index")
    fixed = lottery.status()
    assert fixed.commitment == first.commitment and fixed.rules_commitment != first.rules_commitment
    lottery.enter(suite.new())
    for change in ({"tiers": lottery.definition["tiers"][:1]}, PRICE, {"public_value_source": "a friend"}):
        refused_as("open", lottery.put, **change)
    client.award.put_award(award=Award(id=f"{lottery.id}-second", campaign=lottery.id, credit={"min": 1}))
    lottery.put(title="Renamed", end_time=in_hours(suite, 1))
    assert lottery.close().rules_commitment == fixed.rules_commitment
    refused_as("closed", lottery.put, end_time=in_hours(suite, 2))


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("tiers", {"tiers": []}),
        ("tiers", {"tiers": [{"id": id, "award_id": "a", "winners": 5001} for id in "ab"]}),
        ("tiers[1].id", {"tiers": [{"award_id": "a"}] * 2}),
        ("max_tickets", {"max_tickets": 10_001}),
        ("draw_time", {"end_time": {"seconds": 2}, "draw_time": {"seconds": 1}}),
        ("end_time", {"begin_time": {"seconds": 2}, "end_time": {"seconds": 2}}),
    ],
)
def test_a_bad_definition_is_refused_by_field(client, field, change):
    with invalid(f"lottery.{field}"):
        client.activity.put_lottery(lottery={"id": "bad", "tiers": [{"award_id": "a"}]} | change)


def test_an_import_sets_tickets_and_can_be_repeated_or_taken_back(suite):
    lottery, ann, bob = Tombola(suite, max_tickets=3, begin_time=in_hours(suite, 1)), suite.new(), suite.new()
    assert lottery.give({ann: 3, bob: 1}, validate_only=True).changed_count == 2
    assert lottery.tickets() == {}
    lottery.give({ann: 3, bob: 1})
    assert lottery.give({ann: 3, bob: 1}).unchanged_count == 2
    lottery.give({ann: 2, bob: 0})
    with invalid("entrants[0].tickets"):
        lottery.give({bob: 4})
    assert (lottery.tickets(), lottery.close().entrant_count) == ({ann: 2}, 1)
    refused_as("closed", lottery.give, {bob: 1})


def test_a_frozen_user_cannot_enter_but_keeps_their_tickets(suite):
    lottery, before, after = Tombola(suite), suite.new(), suite.new()
    lottery.enter(before, request_id="once")
    freeze(suite, before, after)
    assert lottery.enter(before, request_id="once").replayed
    with pytest.raises(UserFrozen):
        lottery.enter(after)
    assert lottery.give({after: 1}).frozen_user_ids == [after]
    lottery.draw()
    suite.wait_for_events()
    [winner] = lottery.winners()
    assert (winner.user_id, win_of(suite, winner).held) == (before, True)
    unfreeze(suite, before, after)


def test_segments_and_toggles_keep_users_out(suite):
    lottery, user = Tombola(suite, segments=["vip"]), suite.new()
    with pytest.raises(NotInSegment):
        lottery.enter(user, segments=["new"])
    with suite.toggled(degrade__exchange="on"), pytest.raises(Degraded):
        lottery.enter(user, segments=["vip"])
    lottery.enter(user, request_id="once", segments=["vip"])
    with frozen(suite, user):
        assert lottery.enter(user, request_id="once").replayed


def test_prizes_are_paid_outside_the_campaigns_budget(suite, client):
    lottery = Tombola(suite)
    client.credit.put_budget(budget={"campaign": lottery.id, "total": 0})
    users = lottery.invite(3)
    lottery.draw()
    suite.wait_for_events()
    assert (sum(map(suite.balance, users)), client.credit.get_budget(campaign=lottery.id).spent) == (200, 0)


def test_ending_a_campaign_closes_its_lottery_and_refunding_cancels_it(suite, client):
    lottery, user = Tombola(suite, **PRICE), suite.user_with(10)
    lottery.enter(user)

    def end(**fields):
        ended = client.activity.end_campaign(campaign=lottery.id, **fields)
        assert not ended.refunded
        return ended.closed_lottery_ids, ended.cancelled_lottery_ids, lottery.status().state

    assert end(refund_draws=True, validate_only=True) == ([], [lottery.id], pb.LOTTERY_STATE_OPEN)
    assert (end(), suite.balance(user)) == (([lottery.id], [], pb.LOTTERY_STATE_CLOSED), 0)
    assert (end(refund_draws=True), suite.balance(user)) == (
        ([], [lottery.id], pb.LOTTERY_STATE_CANCELLED),
        10,
    )


def test_the_audit_finds_a_ticket_added_after_closing_and_a_second_win(suite):
    lottery = Tombola(suite)
    [user, *_] = lottery.invite(3)
    lottery.draw()
    store, (first, second, _) = suite.app("activity").store, lottery.winners()

    def change(database, table, key, **values):
        suite.run(rewrite_rows(database, table, [key], lambda tx, row: tx.put(table, row._replace(**values))))

    change(store.of(user), entrants, (lottery.id, user), imported=2)
    change(store.catalog, lottery_winners, (lottery.id, 1), alias=first.alias)
    found = [each.check.name for each in suite.breaches()]
    change(store.of(user), entrants, (lottery.id, user), imported=1)
    change(store.catalog, lottery_winners, (lottery.id, 1), alias=second.alias)
    assert found == ["lotteries"] * 2

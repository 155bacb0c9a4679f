"""Undoing a win: its credit, its delivery, its unit of stock, and its place on the feed."""

from contextlib import closing

import pytest

from tests.harness import at_once
from tests.harness.activities import Fair
from tests.harness.operating import ADDRESS, claimed_win, command, get_win, logged, recover, void
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.award.v1 import award_pb2 as pb
from windfall.api.query.v1.query_pb2 import RECORD_KIND_VOID
from windfall.award.tables import restocks, voids, wins
from windfall.cli.statement.build import build_statement
from windfall.client import Client
from windfall.credit import events as credit_events
from windfall.errors import DeliveryUncertain, NotFound, RequestIdReused, Unavailable, WrongWinState
from windfall.query.events import publish_wins
from windfall.query.feed.feeds import Feeds
from windfall.strategy.tables import stock_returns


@pytest.fixture
def fair(suite):
    return Fair(suite)


def prize_flow(suite, campaign):
    statement = build_statement(suite.client, campaign, None, None, "UTC")
    assert statement.faults == []
    [flow] = (each for each in statement.money if each.flow == "prizes")
    notes = {note.item: note.amount for note in statement.notes}
    return flow.funded, flow.paid, flow.reversed, notes.get("reversals' shortfall", 0)


@pytest.mark.core
def test_credit_is_taken_back_up_to_the_balance_and_the_rest_when_it_returns(suite, client, fair):
    fair.only(credit={"min": 100})
    win = fair.win()
    user = win["user_id"]
    packet = client.redpacket.send(sender_id=user, total=70, count=2).packet
    voided = void(suite, win, request_id="V").win
    assert voided.state == pb.WIN_STATE_VOIDED
    assert voided.void == pb.Void(
        previous_state="WIN_STATE_DELIVERED", recovered=30, shortfall=70, settled=True
    )
    assert void(suite, win, request_id="V").replayed and void(suite, win).win == voided
    with pytest.raises(RequestIdReused):
        void(suite, win, request_id="V", restock=True)
    assert prize_flow(suite, fair.id) == (100, 100, 30, 70)
    client.redpacket.close_packet(packet_id=packet.id)
    suite.wait_for_events()
    account = client.credit.get_balance(user_id=user)
    assert (account.balance, account.shortfall, prize_flow(suite, fair.id)) == (0, 0, (100, 100, 100, 0))
    assert logged(suite, user_id=user, action="void win") == [
        ("void win", {"state": "delivered"}, {"state": "voided"})
    ]
    [record] = client.query.search_records(user_id=user, kinds=[RECORD_KIND_VOID])
    assert record.amount == 100
    assert [each.amount for each in client.query.get_totals(activity_id=fair.id).totals.credit_paid] == [
        "100"
    ]


def test_a_prize_whose_payment_is_still_on_its_way_is_not_paid_afterwards(suite, client, fair, monkeypatch):
    fair.only(credit={"min": 100})
    user, grant_for = fair.player(), credit_events.grant_for
    with monkeypatch.context() as patch:
        patch.setattr(credit_events, "grant_for", lambda e: None if e.user_id == user else grant_for(e))
        [result] = fair.draw(user).results
        suite.wait_for_events()
    assert suite.balance(user) == 0
    assert void(suite, {"user_id": user, "draw_id": result.draw_id}).win.void.recovered == 100
    late = {"draw_id": result.draw_id, "unit": "points", "amount": 100, "campaign": fair.id}
    suite.emit("award", user, credit_events.CreditAwarded(user_id=user, **late))
    assert suite.balance(user) == 0


def test_a_void_that_races_the_winners_spends_takes_exactly_what_they_leave(suite, client, fair):
    fair.only(credit={"min": 100})
    win = fair.win()

    def act(number):
        return client.credit.spend(user_id=win["user_id"], amount=10) if number % 4 else void(suite, win)

    spent = 10 * sum(hasattr(each, "entry_id") for each in at_once(act, range(12)))
    result = get_win(suite, win).void
    assert (result.recovered, result.shortfall, suite.balance(win["user_id"])) == (100 - spent, spent, 0)


@pytest.mark.core
def test_the_unit_returns_once_and_can_be_won_again(suite, client, fair):
    fair.only_lamps(stock=1)
    win = claimed_win(fair)
    assert not void(suite, win).win.restocked and fair.lamps_left() == 0
    replies = at_once(lambda _: void(suite, win, restock=True), range(6))
    assert [each.win.restocked for each in replies] == [True] * 6 and fair.lamps_left() == 1
    assert [get_win(suite, fair.win()).title for _ in range(2)] == ["lamp", "points"]
    assert [after for _, _, after in logged(suite, user_id=win["user_id"], action="void win")] == [
        {"state": "voided"},
        {"restock": True},
    ]
    for call in (client.award.ship_win, client.award.retry_delivery):
        with pytest.raises(WrongWinState, match="voided"):
            call(**win)


def test_a_draw_that_took_no_stock_returns_none(suite, fair):
    assert not void(suite, fair.win(), restock=True).win.restocked


def test_a_win_is_voided_whether_or_not_its_winner_claims_it_first(suite, client, fair):
    fair.only_lamps()
    win = fair.win()
    at_once(lambda n: client.award.claim_win(**win, address=ADDRESS) if n else void(suite, win), range(6))
    assert get_win(suite, win).state == pb.WIN_STATE_VOIDED


@pytest.mark.parametrize("rpc", ["Reclaim", "ReturnStock"])
def test_a_void_is_finished_after_its_replies_were_lost(suite, fair, rpc):
    fair.only_limited()
    win = fair.win()
    with suite.faults.losing_replies(rpc), pytest.raises(Unavailable):
        void(suite, win, restock=True)
    assert suite.breaches() == []
    recover(suite, lambda: get_win(suite, win).restocked and get_win(suite, win).void.settled)
    assert (suite.balance(win["user_id"]), fair.lamps_left()) == (0, 10**6)
    assert get_win(suite, win).void.recovered == get_win(suite, win).amount


def test_a_code_that_was_shown_is_never_given_again(suite, client, fair):
    voucher = fair.only(code={})
    client.award.add_codes(award_id=voucher, codes=["SHOWN"])
    win = fair.win()
    assert get_win(suite, win).code == "SHOWN"
    assert void(suite, win, restock=True).win.code == ""
    waiting, called_off = fair.win(), fair.win()
    void(suite, called_off)
    client.award.add_codes(award_id=voucher, codes=["NEXT", "SPARE"])
    assert suite.work_until(lambda: get_win(suite, waiting).code) == "NEXT"
    suite.work_until(lambda: suite.rows(wins, **called_off)[0].due_at is None)
    assert (get_win(suite, called_off).code, client.award.get_code_pool(award_id=voucher).codes_left) == (
        "",
        1,
    )


def test_a_webhook_is_not_called_again(suite, fair, receiver):
    path = receiver.new_path()
    receiver.answers[path] = [504, 200]
    fair.only(webhook={"url": f"http://{receiver.host}{path}"})
    win = fair.win()
    with suite.clock.stopped():
        suite.work_until(lambda: get_win(suite, win).last_error)
        assert void(suite, win).win.void.may_have_arrived
    assert suite.rows(wins, **win)[0].due_at is None and len(receiver.calls[path]) == 1


def test_a_compensation_is_taken_back_too(suite, client, fair):
    fair.only_lamps()
    win = fair.win()
    client.award.compensate_win(**win, amount=40)
    assert void(suite, win).win.void.recovered == 40
    suite.wait_for_events()
    assert (suite.balance(win["user_id"]), prize_flow(suite, fair.id)) == (0, (40, 40, 40, 0))


def test_an_unknown_win_is_not_found(suite):
    with pytest.raises(NotFound):
        void(suite, {"user_id": suite.new(), "draw_id": "none"})


def test_the_draw_still_verifies(suite, fair):
    fair.only_lamps(stock=1)
    win = fair.win()
    void(suite, win, restock=True)
    again = fair.win()
    command(suite, "reveal", fair.id)
    for each in (win, again):
        result = command(suite, "verify", "--user", each["user_id"], "--json")
        assert (result["verified"], result["faults"]) == (1, [])


def test_it_leaves_the_feed_of_every_replica_and_no_old_event_brings_it_back(suite, fair):
    kept, win = fair.win(), fair.win()
    clients = [suite.enter_context(Client(node.address)) for node in suite.nodes]

    def first_response(client):
        with closing(client.query.watch_wins(activity_id=fair.id)) as stream:
            return next(stream)

    streams = [client.query.watch_wins(activity_id=fair.id) for client in clients]
    [public_id] = {each.id for s in streams for each in next(s).wins if each.draw_id == win["draw_id"]}
    void(suite, win)
    suite.wait_for_events()
    suite.work_until(lambda: all(first_response(each).removed_ids == [public_id] for each in clients))
    for stream in streams:
        with closing(stream):
            assert next(each for each in stream if each.removed_ids).removed_ids == [public_id]
    old = DrawFinished(**win, activity_id=fair.id, draw_time=get_win(suite, win).draw_time)
    for minutes in (0, 2, 2):  # while the replica remembers the removal, and after that
        suite.clock.advance(minutes=minutes)
        suite.run(suite.app("query").singleton(Feeds).read_removals())
        suite.run(publish_wins(suite.app("query"), [old]))
        assert [each.draw_id for each in first_response(clients[0]).wins] == [kept["draw_id"]]


def test_a_new_replica_finds_the_wins_behind_many_voided_ones(suite, fair, monkeypatch):
    monkeypatch.setattr("windfall.query.feed.feeds.KEPT_WINS", 2)
    kept = fair.win()
    for win in [fair.win() for _ in range(3)]:
        void(suite, win)
    suite.wait_for_events()
    feed = suite.run(Feeds(suite.app("query")).open(fair.id))
    assert [each.id for each in feed._recent] == [kept["draw_id"]]


@pytest.mark.parametrize("restock_expired", [True, False])
def test_an_expired_prize_returns_to_stock_if_its_award_says_so(suite, client, fair, restock_expired):
    terms = {"claim_within": {"seconds": 600}, "restock_expired": restock_expired}
    client.award.put_award(award=pb.Award(id=fair.lamp, physical=terms))
    fair.only_lamps(stock=1)
    win = fair.win()
    suite.clock.advance(seconds=601)
    suite.work_until(
        lambda: (
            (now := get_win(suite, win)).state == pb.WIN_STATE_EXPIRED and now.restocked == restock_expired
        )
    )
    assert fair.lamps_left() == restock_expired
    if restock_expired:
        with pytest.raises(WrongWinState, match="back to stock"):
            client.award.retry_delivery(**win)
    void(suite, win, restock=True)
    assert fair.lamps_left() == 1


def test_a_parcel_that_has_once_been_sent_is_never_taken_for_unsent(suite, client, fair):
    terms = {"claim_within": {"seconds": 600}, "restock_expired": True}
    client.award.put_award(award=pb.Award(id=fair.lamp, physical=terms))
    fair.only_lamps(stock=1)
    win = claimed_win(fair)
    client.award.ship_win(**win)
    client.credit.erase_user(user_id=win["user_id"], reason="they asked")
    assert client.award.retry_delivery(**win, resend=True).win.state == pb.WIN_STATE_UNCLAIMED
    suite.clock.advance(seconds=601)
    suite.work_until(lambda: get_win(suite, win).state == pb.WIN_STATE_EXPIRED)
    assert suite.rows(restocks, **win) == []
    with pytest.raises(DeliveryUncertain):
        client.award.compensate_win(**win, amount=1)
    assert void(suite, win).win.void.may_have_arrived


def test_the_audit_catches_each_part_of_a_void_that_is_changed(suite, fair):
    fair.only_limited()
    void(suite, win := fair.win(), restock=True)
    [row], [restock] = suite.rows(voids, **win), suite.rows(restocks, **win)
    [unit] = suite.rows(stock_returns, draw_id=win["draw_id"])
    assert suite.caught(voids, row) == {"voids", "takebacks"}
    assert suite.caught(restocks, restock) == {"restocks"}
    assert suite.caught(stock_returns, unit) == {"restocks", "prizes-taken"}
    assert suite.caught(wins, suite.rows(wins, **win)[0], state="delivered") == {"voids", "restocks"}

"""A frozen user can start nothing, keeps their first answers, and has their wins held."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import at_once, invalid, packets
from tests.harness.activities import Fair
from tests.harness.operating import (
    ADDRESS,
    claimed_win,
    command,
    freeze,
    frozen,
    get_win,
    logged,
    recover,
    unfreeze,
)
from tests.scenario.rebates import credit
from windfall.activity.tables import frozen_users as activitys_copy
from windfall.api.award.v1 import award_pb2 as award
from windfall.api.errors.v1.errors_pb2 import REASON_USER_FROZEN
from windfall.api.redpacket.v1.redpacket_pb2 import OUTCOME_SOLD_OUT, OUTCOME_WON, GrabRequest, Rain
from windfall.award.tables import wins
from windfall.credit.tables import freeze_requests
from windfall.errors import RequestIdReused, Unavailable, UserFrozen


def calls_of(suite, promotion):
    """A user, and a function for each kind of call that a freeze stops. Each takes a request's number."""
    client, user, fair = suite.client, suite.user_with(1000), Fair(suite, draws=5, price=10)
    fair.only_lamps()
    fair.grant(user)
    won = [each.draw_id for each in fair.draw(user, 2).results]
    suite.wait_for_events()
    opened = [packets.send(suite, 100, 5).id for _ in range(2)]
    return user, {
        "grab": lambda n: client.redpacket.grab(packet_id=opened[n], user_id=user),
        "send": lambda n: client.redpacket.send(request_id=f"send-{n}", sender_id=user, total=5, count=1),
        "draw": lambda n: fair.draw(user, request_id=f"draw-{n}"),
        "exchange": lambda n: fair.exchange(user, request_id=f"exchange-{n}"),
        "check in": lambda n: client.rebate.check_in(user_id=user, behavior=f"{promotion.id}-{n}"),
        "spend": lambda n: client.credit.spend(request_id=f"spend-{n}", user_id=user, amount=1),
        "claim": lambda n: client.award.claim_win(
            request_id=f"claim-{n}", user_id=user, draw_id=won[n], address=ADDRESS
        ),
    }


@pytest.mark.core
def test_new_calls_are_refused_at_once_and_repeats_get_their_first_answer(suite, promotion):
    user, calls = calls_of(suite, promotion)
    assert not any(call(0).replayed for call in calls.values())
    with frozen(suite, user):
        for name, call in calls.items():
            for _ in suite.nodes:  # the client takes turns between the replicas
                with pytest.raises(UserFrozen) as refusal:
                    call(1)
                assert refusal.value.metadata == {"user_id": user}, name
            assert call(0).replayed, name
    assert not any(call(1).replayed for call in calls.values())


def test_what_is_owed_is_still_credited(suite, client, promotion):
    promotion.put(credit(7))
    packet = packets.send(suite, 100, 5)
    user = packet.sender_id
    client.credit.grant(user_id=user, amount=20)
    client.credit.spend(request_id="S", user_id=user, amount=20)
    freeze(suite, user)
    client.credit.refund(user_id=user, spend_request_id="S")
    client.credit.grant(user_id=user, amount=1000)
    client.redpacket.close_packet(packet_id=packet.id)
    promotion.report(user)
    suite.wait_for_events()
    assert suite.balance(user) == 20 + 1000 + 100 + 7


def test_an_exchange_that_has_begun_is_finished(suite):
    fair, user = Fair(suite, price=10), suite.user_with(10)
    with ThreadPoolExecutor() as pool:
        with suite.faults.holding("Spend") as fault:
            buying = pool.submit(fair.exchange, user)
            fault.wait_until_hit()
            freeze(suite, user)
        assert buying.result().quota.total_left == 1


def test_a_frozen_user_cannot_pay_for_anothers_packet(suite, client):
    funder = suite.user_with(10)
    freeze(suite, funder)
    with pytest.raises(UserFrozen, match=funder):
        client.redpacket.send(sender_id=suite.new(), funder_id=funder, total=10, count=1)


@pytest.mark.parametrize("is_rain", [False, True])
def test_the_shares_that_frozen_users_ask_for_go_to_others(suite, client, is_rain):
    if is_rain:
        rain = Rain(id=suite.new("rain"), funder_id=suite.user_with(60), total=60, count=6)
        packet = client.redpacket.put_rain(rain=rain).rain
    else:
        packet = packets.send(suite, 60, 6)
    cheats, others = packets.crowd(suite, 6), packets.crowd(suite, 6)
    freeze(suite, *cheats)
    requests = [GrabRequest(packet_id=packet.id, user_id=user) for user in [*cheats, *others[:2]]]
    results = client.redpacket.batch_grab(requests=requests).results
    assert [each.error.reason for each in results] == [REASON_USER_FROZEN] * 6 + [0, 0]
    replies = packets.grab_all(suite, packet, others)
    assert {each.outcome for each in replies} == {OUTCOME_WON} and sum(each.amount for each in replies) == 60
    assert packets.grab(suite, packet, cheats[0]).outcome == OUTCOME_SOLD_OUT


def test_a_late_retry_does_not_undo_a_later_change(suite, client):
    user, other = suite.user_with(5), suite.new()
    first = freeze(suite, user, user, other, request_id="F")
    assert (first.changed_count, first.unchanged_count, first.replayed) == (2, 0, False)
    assert freeze(suite, user).unchanged_count == 1
    assert unfreeze(suite, user, suite.new(), request_id="F").changed_count == 1
    again = freeze(suite, user, other, request_id="F")
    assert (again.changed_count, again.replayed) == (2, True)
    client.credit.spend(user_id=user, amount=5)
    with pytest.raises(RequestIdReused):
        freeze(suite, other, request_id="F", reason="another")
    with invalid("reason"):
        freeze(suite, user, reason=" ")
    assert logged(suite, user_id=user) == [
        ("freeze user", {"frozen": False}, {"frozen": True}),
        ("unfreeze user", {"frozen": True}, {"frozen": False}),
    ]


def test_racing_freezes_and_unfreezes_leave_every_service_in_agreement(suite, client):
    fair = Fair(suite, draws=20)
    user = fair.player()
    actions = [lambda: freeze(suite, user), lambda: unfreeze(suite, user), lambda: fair.draw(user)] * 6
    outcomes = at_once(lambda action: action(), actions)
    assert all(isinstance(each, UserFrozen) for each in outcomes if isinstance(each, Exception))
    [after] = at_once(fair.draw, [user])
    assert isinstance(after, UserFrozen) == bool(list(client.credit.list_frozen_users(user_id=user)))
    assert suite.breaches() == []


def test_a_freeze_reaches_a_service_that_was_down_with_no_further_call(suite, client):
    fair = Fair(suite)
    user = fair.player()

    def listed():
        [entry] = client.credit.list_frozen_users(user_id=user)
        return entry

    with suite.faults.failing("ApplyFreezes"), pytest.raises(Unavailable):
        freeze(suite, user)
    assert (listed().actor, listed().reason, listed().settled) == ("tests", "a cheat", False)
    assert suite.breaches() == []
    recover(suite, lambda: listed().settled)
    with pytest.raises(UserFrozen):
        fair.draw(user)
    assert "by tests: a cheat" in command(suite, "user", user, role="support")


def test_the_audit_catches_a_copy_that_disagrees_and_a_freeze_with_no_request(suite):
    freeze(suite, user := suite.new())
    [copy], [request] = suite.rows(activitys_copy.table, id=user), suite.rows(freeze_requests, user_id=user)
    assert suite.caught(activitys_copy.table, copy, changes=2) == {"freezes"}
    assert suite.caught(freeze_requests, request) == {"freezes"}


def test_a_claimed_win_is_kept_from_the_warehouse(suite, client):
    fair = Fair(suite)
    fair.only_lamps()
    win = claimed_win(fair)

    def to_ship(**fields):
        found = client.award.list_deliveries(state=award.WIN_STATE_CLAIMED, campaign=fair.id, **fields)
        return [each.held for each in found]

    with frozen(suite, win["user_id"]):
        assert (to_ship(), to_ship(include_held=True)) == ([], [True])
        with pytest.raises(UserFrozen):
            client.award.ship_win(**win)
    assert to_ship() == [False]
    assert client.award.ship_win(**win).win.state == award.WIN_STATE_DELIVERED


def test_an_unclaimed_win_outlasts_its_deadline_and_gets_a_new_one(suite, client):
    fair = Fair(suite)
    fair.only(physical={"claim_within": {"seconds": 600}})
    win = fair.win()
    with frozen(suite, win["user_id"]):
        suite.clock.advance(seconds=601)
        suite.work_until(lambda: not get_win(suite, win).HasField("claim_deadline_time"))
        assert (get_win(suite, win).state, get_win(suite, win).held) == (award.WIN_STATE_UNCLAIMED, True)
    assert get_win(suite, win).claim_deadline_time.ToMicroseconds() > suite.clock()
    assert client.award.claim_win(**win, address=ADDRESS).win.state == award.WIN_STATE_CLAIMED


def test_a_held_win_takes_no_code_and_keeps_none_from_those_behind_it(suite, client):
    fair = Fair(suite)
    voucher = fair.only(code={})
    held, behind = fair.win(), fair.win()
    with frozen(suite, held["user_id"]):
        client.award.add_codes(award_id=voucher, codes=["FIRST", "SECOND"])
        given = client.award.grant_award(user_id=held["user_id"], award_id=voucher, reason="sorry").win
        assert (given.state, given.held) == (award.WIN_STATE_PENDING, True)
        assert suite.work_until(lambda: get_win(suite, behind).code) == "FIRST"
        pool = client.award.get_code_pool(award_id=voucher)
        assert (pool.codes_left, pool.wins_waiting, get_win(suite, held).code) == (1, 0, "")
        client.award.add_codes(award_id=voucher, codes=["THIRD"])
    suite.work_until(lambda: all(each.code for each in client.award.list_wins(user_id=held["user_id"])))


def test_a_webhook_is_not_called_until_the_freeze_ends(suite, client, receiver):
    path, user = receiver.new_path(), suite.new()
    hook = Fair(suite).only(webhook={"url": f"http://{receiver.host}{path}"})
    with frozen(suite, user):
        client.award.grant_award(user_id=user, award_id=hook, reason="sorry")
        suite.work_until(lambda: suite.rows(wins, user_id=user)[0].due_at is None)
        assert receiver.calls[path] == []
    suite.work_until(lambda: suite.rows(wins, user_id=user)[0].state == "delivered")
    assert len(receiver.calls[path]) == 1

"""Grabbing packets: races, replays, batches, listing and bad input."""

from collections import Counter

import pytest

from tests.harness import at_once, eventually, invalid
from tests.harness.packets import crowd, current, grab, grab_all, send
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import InvalidArgument, NotFound
from windfall.redpacket.domain.packet import GrabCommand
from windfall.redpacket.grabs.winner_cache import WinnerCache
from windfall.redpacket.tables import grabs
from windfall.wire import from_error_message

pytestmark = pytest.mark.core

UNKNOWN_IDS = ["nope", "0" * 35, "f" * 35, "🧧"]


def test_a_crowd_empties_a_packet_and_the_winners_are_paid(suite, client):
    packet, users = send(suite, 1000, 10, unit="CNY", campaign="spring"), crowd(suite, 30)
    replies = at_once(lambda user: grab(suite, packet, user), users)
    assert Counter(reply.outcome for reply in replies) == {pb.OUTCOME_WON: 10, pb.OUTCOME_SOLD_OUT: 20}
    assert {(reply.unit, reply.replayed) for reply in replies} == {("CNY", False)}
    assert sum(reply.amount for reply in replies) == 1000

    suite.wait_for_events()
    assert [suite.balance(user, "CNY") for user in users] == [reply.amount for reply in replies]
    after = current(suite, packet)
    assert (after.state, after.grabbed_count, after.remaining_amount) == (pb.PACKET_STATE_SOLD_OUT, 10, 0)
    [entry] = client.credit.list_entries(user_id=after.luckiest.user_id)
    assert (entry.source.kind, entry.source.id, entry.campaign) == ("grab", packet.id, "spring")
    assert entry.amount == after.luckiest.amount == max(reply.amount for reply in replies)


def test_one_user_grabbing_20_times_at_once_gets_one_share(suite):
    packet, user = send(suite, 1000, 10), suite.new()
    replies = at_once(lambda _: grab(suite, packet, user), range(20))
    [(outcome, amount)] = {(reply.outcome, reply.amount) for reply in replies}
    assert outcome == pb.OUTCOME_WON
    assert sum(not reply.replayed for reply in replies) == 1
    suite.wait_for_events()
    assert (current(suite, packet).grabbed_count, suite.balance(user)) == (1, amount)


def test_two_copies_in_one_batch_win_once(suite):
    packet, user = send(suite, 100, 2), suite.new()
    first, second, other = grab_all(suite, packet, [user, user, suite.new()])
    assert (first.replayed, second.replayed, second.amount) == (False, True, first.amount)
    assert first.amount + other.amount == 100


@pytest.mark.parametrize(("count", "loss"), [(1, pb.OUTCOME_SOLD_OUT), (2, pb.OUTCOME_EXPIRED)])
def test_a_closed_packet_gives_the_same_answers_from_sql_and_from_memory(suite, count, loss):
    packet, winner = send(suite, 100, count, ttl={"seconds": 60}), suite.new()
    amount = grab(suite, packet, winner).amount
    suite.clock.advance(seconds=60)
    caches = [node.apps["redpacket"].singleton(WinnerCache) for node in suite.nodes]

    def answers_hold():
        in_memory = all(cache.result_of(GrabCommand(packet.id, winner)) for cache in caches)
        assert grab_all(suite, packet, [winner, suite.new()]) == [
            pb.GrabResponse(outcome=pb.OUTCOME_WON, amount=amount, replayed=True, unit="points"),
            pb.GrabResponse(outcome=loss, unit="points"),
        ]
        return in_memory

    eventually(answers_hold)


def test_an_open_packet_is_never_answered_from_memory(suite):
    packet, winner = send(suite, 100, 2), suite.new()
    for _ in range(10):
        grab(suite, packet, winner)
    assert grab(suite, packet).outcome == pb.OUTCOME_WON


def test_the_luckiest_is_shown_at_the_end_and_is_the_earliest_on_a_tie(suite):
    packet, users = send(suite, 30, 3, split=pb.SPLIT_EQUAL), crowd(suite, 3)
    grab_all(suite, packet, users[:2])
    assert not current(suite, packet).HasField("luckiest")
    grab(suite, packet, users[2])
    luckiest = current(suite, packet).luckiest
    assert (luckiest.user_id, luckiest.amount, luckiest.position) == (users[0], 10, 1)


def test_grabs_are_listed_in_order_across_pages(suite, client):
    packet, users = send(suite, 10**15, 600), crowd(suite, 600)[::-1]
    assert list(client.redpacket.list_grabs(packet_id=packet.id)) == []
    amounts = [reply.amount for reply in grab_all(suite, packet, users)]
    listed = client.redpacket.list_grabs(packet_id=packet.id, page_size=250)
    assert [(each.position, each.user_id, each.amount) for each in listed] == list(
        zip(range(1, 601), users, amounts, strict=True)
    )
    assert sum(amounts) == 10**15


def test_ids_that_look_alike_are_different_users(suite, client):
    users = ["Ab", "ab", "16", "016", "张三", "🧧", "15947634569000323", "15947634569000324", "x" * 128]
    packet = send(suite, 10_000, len(users))
    replies = [grab(suite, packet, user) for user in users]
    assert {(reply.outcome, reply.replayed) for reply in replies} == {(pb.OUTCOME_WON, False)}
    assert [each.user_id for each in client.redpacket.list_grabs(packet_id=packet.id)] == users
    assert [reply.amount for reply in grab_all(suite, packet, users)] == [reply.amount for reply in replies]


@pytest.mark.parametrize("packet_id", UNKNOWN_IDS)
def test_an_unknown_packet_is_not_found(client, packet_id):
    for call in (
        lambda: client.redpacket.grab(packet_id=packet_id, user_id="ada"),
        lambda: client.redpacket.get_packet(packet_id=packet_id),
        lambda: list(client.redpacket.list_grabs(packet_id=packet_id)),
    ):
        with pytest.raises(NotFound) as refusal:
            call()
        assert refusal.value.metadata == {"kind": "packet", "id": packet_id}


def test_each_grab_of_a_batch_stands_alone(suite, client):
    packets, user = [send(suite, total, 1) for total in range(1, 9)], suite.new()
    attempts = [("nope", user), (packets[0].id, ""), ("0" * 35, user), *((each.id, user) for each in packets)]
    results = client.redpacket.batch_grab(
        requests=[pb.GrabRequest(packet_id=packet_id, user_id=user_id) for packet_id, user_id in attempts]
    ).results
    errors = [from_error_message(result.error) for result in results[:3]]
    assert list(map(type, errors)) == [NotFound, InvalidArgument, NotFound]
    assert errors[1].metadata["field"] == "requests[1].user_id"
    assert [result.response.amount for result in results[3:]] == list(range(1, 9))


def test_a_bad_grab_names_its_field_and_takes_nothing(suite, client):
    packet = send(suite, 10, 1)
    for user_id in ("", " ada", "a\nb", "x" * 129):
        with invalid("user_id"):
            client.redpacket.grab(packet_id=packet.id, user_id=user_id)
    with invalid("packet_id"):
        client.redpacket.grab(user_id="ada")
    for size in (0, 1001):
        with invalid("requests"):
            grab_all(suite, packet, crowd(suite, size))
    with invalid("page_token"):
        list(client.redpacket.list_grabs(packet_id=packet.id, page_token="nonsense"))
    assert suite.rows(grabs, packet_id=packet.id) == []

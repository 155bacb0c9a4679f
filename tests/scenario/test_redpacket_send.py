"""Sending packets: splits, idempotency, refusals and bad input."""

from collections import Counter

import pytest

from tests.harness import at_once, invalid
from tests.harness.packets import amounts, crowd, current, grab, grab_all, send
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import InsufficientCredit, NotFound, RequestIdReused
from windfall.redpacket.tables import packets

SPLITS = [pb.SPLIT_FAIR, pb.SPLIT_SPEED, pb.SPLIT_EQUAL]


def test_a_send_spends_the_total_and_opens_the_packet(suite, client):
    sender = suite.user_with(150)
    packet = client.redpacket.send(sender_id=sender, total=100, count=3, greeting="恭喜发财 🧧").packet
    assert packet == current(suite, packet)
    assert (packet.state, packet.split, packet.unit) == (pb.PACKET_STATE_OPEN, pb.SPLIT_FAIR, "points")
    assert (packet.sender_id, packet.greeting, packet.remaining_amount) == (sender, "恭喜发财 🧧", 100)
    assert (packet.expire_time - packet.open_time).total_seconds() == 24 * 3600
    entry = next(client.credit.list_entries(user_id=sender))
    assert (entry.amount, entry.balance, entry.source.kind, entry.source.id) == (
        -100,
        50,
        "packet",
        packet.id,
    )


def test_100_in_18_equal_shares(suite):
    assert Counter(amounts(suite, send(suite, 100, 18, split=pb.SPLIT_EQUAL))) == {6: 10, 5: 8}


@pytest.mark.parametrize("split", SPLITS)
def test_no_share_is_0(suite, split):
    for total, count in [(2, 2), (10, 10), (10, 3)]:
        shares = amounts(suite, send(suite, total, count, split=split))
        assert min(shares) >= 1
        assert sum(shares) == total


def test_a_fair_packet_favours_no_position(suite, client):
    """Unshuffled, 19 in 10 would never give the first grab more than 2."""
    sender, users = suite.user_with(19 * 50), crowd(suite, 10)
    sent = at_once(lambda _: client.redpacket.send(sender_id=sender, total=19, count=10).packet, range(50))
    requests = [pb.GrabRequest(packet_id=packet.id, user_id=user) for packet in sent for user in users]
    won = [result.response.amount for result in client.redpacket.batch_grab(requests=requests).results]
    assert all(abs(sum(won[position::10]) / 50 - 1.9) < 0.75 for position in range(10))
    assert max(won[::10]) > 2


def test_the_largest_packet_opens(suite):
    packet = send(suite, 100_000, 100_000, ttl={"seconds": 30 * 24 * 3600})
    assert [reply.amount for reply in grab_all(suite, packet, crowd(suite, 3))] == [1, 1, 1]


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("total", {"total": 10, "count": 15}),
        ("total", {"total": 0}),
        ("total", {"total": -1}),
        ("total", {"total": 10**15 + 1}),
        ("count", {"count": 0}),
        ("count", {"count": -1}),
        ("count", {"total": 10**6, "count": 100_001}),
        ("sender_id", {"sender_id": ""}),
        ("request_id", {"request_id": "x" * 129}),
        ("unit", {"unit": "gold"}),
        ("split", {"split": 9}),
        ("greeting", {"greeting": "福" * 257}),
        ("campaign", {"campaign": "a\tb"}),
        ("ttl", {"ttl": {"seconds": 0}}),
        ("ttl", {"ttl": {"seconds": -5}}),
        ("ttl", {"ttl": {"seconds": 30 * 24 * 3600 + 1}}),
    ],
)
def test_a_bad_send_names_its_field_and_changes_nothing(suite, client, field, change):
    sender = suite.user_with(10**6)
    with invalid(field):
        client.redpacket.send(**{"sender_id": sender, "total": 10, "count": 2} | change)
    assert (suite.balance(sender), suite.rows(packets, sender_id=sender)) == (10**6, [])


def test_a_request_id_means_one_packet(suite, client):
    request = {"request_id": "K", "sender_id": suite.user_with(1000), "total": 100, "count": 1}
    first = client.redpacket.send(**request)
    grab(suite, first.packet)
    for change in ({"total": 200}, {"count": 2}, {"greeting": "hi"}, {"ttl": {"seconds": 5}}):
        with pytest.raises(RequestIdReused):
            client.redpacket.send(**request | change)
    again = client.redpacket.send(**request, unit="points", split=pb.SPLIT_FAIR, ttl={"seconds": 24 * 3600})
    assert (first.replayed, again.replayed, again.packet) == (False, True, first.packet)
    assert suite.balance(request["sender_id"]) == 900


def test_a_request_id_belongs_to_its_sender_and_origin(suite, client):
    ada, bob, other = suite.user_with(20), suite.user_with(10), suite.client_of("another-system")
    sent = [
        caller.redpacket.send(request_id="K", sender_id=sender, total=10, count=1)
        for caller, sender in [(client, ada), (client, bob), (other, ada)]
    ]
    assert len({each.packet.id for each in sent}) == 3


def test_one_send_made_20_times_at_once_is_paid_once(suite, client):
    sender = suite.user_with(1000)
    sent = at_once(
        lambda _: client.redpacket.send(request_id="K", sender_id=sender, total=100, count=5), range(20)
    )
    assert all(each.packet == sent[0].packet for each in sent)
    assert (sum(not each.replayed for each in sent), suite.balance(sender)) == (1, 900)


def test_a_refused_send_stays_refused_after_a_top_up(suite, client):
    sender = suite.user_with(5)
    for _ in range(2):
        with pytest.raises(InsufficientCredit) as refusal:
            client.redpacket.send(request_id="K", sender_id=sender, total=20, count=2)
        assert refusal.value.metadata == {"balance": "5", "needed": "20"}
        client.credit.grant(user_id=sender, amount=100)
    [packet] = suite.rows(packets, sender_id=sender)
    with pytest.raises(NotFound):
        grab(suite, packet)
    assert suite.balance(sender) == 205

"""A packet's state changes, and its id."""

from random import Random

import pytest

from windfall.redpacket.domain.free_shares import FreeShares
from windfall.redpacket.domain.ids import could_be_packet_id, new_packet_id, slot_of_packet
from windfall.redpacket.domain.packet import (
    Grab,
    Packet,
    PacketState,
    add_grabs,
    is_overdue,
    mark_ended,
    mark_opened,
    mark_refused,
)

RECORDED = Packet(
    id="p",
    sender_id="sender",
    funder_id="sender",
    unit="points",
    total=20,
    shares=4,
    split="fair",
    greeting="",
    campaign="",
    ttl_micros=100,
    created_at=0,
    tried_at=0,
    least=1,
    most=20,
    scope_id="",
    recipients=0,
    rain_id="",
)


def after(*batches):
    packet = mark_opened(RECORDED, now=1000)
    for amounts in batches:
        free = FreeShares(packet.free)
        places = enumerate(amounts, packet.grabbed_count + 1)
        grabs = [Grab("p", f"user{place}", free.take(None), amount, place, 1001) for place, amount in places]
        packet = add_grabs(packet, grabs, free, now=1001)
    return packet


def test_the_last_grab_closes_the_packet():
    assert after([3, 7, 7]).state == PacketState.OPENED
    packet = after([3, 7, 7], [3])
    assert (packet.state, packet.remaining_amount, packet.closed_at) == (PacketState.SOLD_OUT, 0, 1001)


@pytest.mark.parametrize("batches", [[[3, 7, 7, 3]], [[3, 7], [7, 3]], [[3], [7], [7], [3]]])
def test_the_luckiest_is_the_earliest_of_the_largest(batches):
    packet = after(*batches)
    assert (packet.luckiest_user_id, packet.luckiest_amount, packet.luckiest_position) == ("user2", 7, 2)


def test_the_ttl_is_counted_from_the_opening():
    assert [is_overdue(after(), now) for now in (1099, 1100)] == [False, True]


def test_expiry_returns_what_nobody_grabbed():
    packet = mark_ended(after([3, 7]), now=1100)
    assert (packet.grabbed_amount, packet.returned_amount, packet.remaining_amount) == (10, 10, 0)


@pytest.mark.parametrize(
    "packet", [RECORDED, mark_refused(RECORDED, balance=0), after([5] * 4), mark_ended(after(), 1100)]
)
def test_only_an_open_packet_can_be_overdue(packet):
    assert not is_overdue(packet, now=10**9)


def test_an_id_carries_its_slot_and_never_repeats():
    random = Random(1)
    ids = {new_packet_id(slot, random): slot for slot in [*range(1024)] * 2}
    assert len(ids) == 2048
    assert all(could_be_packet_id(id) and slot_of_packet(id) == slot for id, slot in ids.items())


@pytest.mark.parametrize("text", ["", "nope", "400" + "0" * 32, "0" * 34, "0" * 35 + "\n", "0" * 34 + "A"])
def test_other_text_is_no_packet_id(text):
    assert not could_be_packet_id(text)

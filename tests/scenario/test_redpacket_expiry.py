"""A packet expires on time, and what nobody grabbed is returned once."""

from datetime import UTC, timedelta

import pytest

from tests.harness import at_once, eventually
from tests.harness.packets import crowd, current, grab, grab_all, send
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.packets.close import close_overdue_packets
from windfall.runtime import sweep

MINUTE = {"seconds": 60}


def wait_until_expired(suite, packet):
    eventually(lambda: current(suite, packet).state == pb.PACKET_STATE_EXPIRED)
    return current(suite, packet)


def returns(suite, packet):
    suite.wait_for_events()
    entries = suite.client.credit.list_entries(user_id=packet.sender_id)
    return [entry.amount for entry in entries if entry.source.kind == "packet_return"]


def test_what_nobody_grabbed_goes_back_to_the_sender(suite):
    packet, winner = send(suite, 100, 4, split=pb.SPLIT_EQUAL, unit="CNY"), suite.new()
    grab(suite, packet, winner)
    suite.clock.advance(hours=24)
    after = wait_until_expired(suite, packet)
    assert (after.grabbed_amount, after.returned_amount, after.remaining_amount) == (25, 75, 0)
    assert after.luckiest.user_id == winner
    assert (returns(suite, packet), suite.balance(packet.sender_id, "CNY")) == ([75], 75)
    assert grab(suite, packet).outcome == pb.OUTCOME_EXPIRED


def test_an_untouched_packet_comes_back_whole_and_a_sold_out_one_stays_sold_out(suite):
    untouched, emptied = send(suite, 100, 4, ttl=MINUTE), send(suite, 100, 1, ttl=MINUTE)
    grab(suite, emptied)
    suite.clock.advance(minutes=1)
    assert not wait_until_expired(suite, untouched).HasField("luckiest")
    assert grab(suite, emptied).outcome == pb.OUTCOME_SOLD_OUT
    assert (returns(suite, untouched), returns(suite, emptied)) == ([100], [])


def test_a_packet_can_be_grabbed_until_the_instant_that_it_expires(suite):
    with suite.clock.stopped():
        packet = send(suite, 100, 4, ttl=MINUTE)
        end = packet.expire_time.ToDatetime(UTC)
        suite.clock.jump_to(end - timedelta(microseconds=1))
        assert grab(suite, packet).outcome == pb.OUTCOME_WON
        suite.clock.jump_to(end)
        assert grab(suite, packet).outcome == pb.OUTCOME_EXPIRED
        assert current(suite, packet).state == pb.PACKET_STATE_EXPIRED


@pytest.mark.parametrize("round", range(5))
def test_a_grab_that_races_two_expiry_workers_is_won_or_returned(suite, round):
    packet, racer = send(suite, 100, 10, split=pb.SPLIT_EQUAL, ttl=MINUTE), crowd(suite, 2)
    grab_all(suite, packet, crowd(suite, 3))

    def worker(replica):
        shard = suite.app("redpacket", replica).store.at(slot_of_packet(packet.id))
        current(suite, packet)  # a call's head start for the grab, so that either side can come first
        suite.clock.advance(minutes=1)
        suite.run(shard.write(close_overdue_packets, packet.id))

    steps = [lambda: grab_all(suite, packet, racer), lambda: worker(0), lambda: worker(-1)]
    replies, *worker_errors = at_once(lambda step: step(), steps)
    assert worker_errors == [None, None]
    [outcome] = {reply.outcome for reply in replies}
    refund, prize = {pb.OUTCOME_WON: (50, 20), pb.OUTCOME_EXPIRED: (70, 0)}[outcome]
    assert returns(suite, packet) == [refund]
    assert sum(map(suite.balance, racer)) == prize


def test_more_packets_than_one_round_takes_all_come_back(suite, client, monkeypatch):
    monkeypatch.setattr(sweep, "ROWS_PER_TABLE", 2)
    sender = suite.user_with(40)
    at_once(lambda _: client.redpacket.send(sender_id=sender, total=1, count=1, ttl=MINUTE), range(40))
    assert suite.balance(sender) == 0
    suite.clock.advance(minutes=1)
    eventually(lambda: suite.balance(sender) == 40)

"""Send, resumed from each state that it can be left in."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import eventually
from tests.harness.packets import amounts, current, grab
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import InsufficientCredit, NotFound, Unavailable
from windfall.redpacket.domain.packet import PacketState
from windfall.redpacket.packets import rpc
from windfall.redpacket.packets.close import expire_packets
from windfall.redpacket.tables import packets
from windfall.rpc import Call


def interrupted_send(suite, fault, sender, **fields):
    """Stops a Send just after its packet is recorded, with its Spend unsent or unanswered."""
    request = {"request_id": "K", "sender_id": sender, "total": 100, "count": 2} | fields
    with getattr(suite.faults, fault)("Spend"), pytest.raises(Unavailable):
        # Straight to the handler: a client would spend ten seconds on retries.
        suite.run(rpc.send(suite.app("redpacket"), Call("tests"), pb.SendRequest(**request)))
    assert state_of(suite, sender) == PacketState.RECORDED
    return request


def state_of(suite, sender):
    [packet] = suite.rows(packets, sender_id=sender)
    return packet.state


@pytest.mark.parametrize(("fault", "meanwhile"), [("failing", 150), ("losing_replies", 50)])
@pytest.mark.parametrize("resumed_by", ["retry", "recovery worker"])
def test_a_recorded_send_is_resumed_and_paid_once(suite, client, fault, meanwhile, resumed_by):
    sender = suite.user_with(150)
    request = interrupted_send(suite, fault, sender)
    assert suite.balance(sender) == meanwhile
    if resumed_by == "recovery worker":
        suite.clock.advance(minutes=2)
        eventually(lambda: state_of(suite, sender) == PacketState.OPENED)
    sent = client.redpacket.send(**request)
    assert (sent.replayed, sum(amounts(suite, sent.packet)), suite.balance(sender)) == (True, 100, 50)


def test_the_recovery_worker_refuses_a_send_that_cannot_be_paid(suite, client):
    sender = suite.user_with(99)
    request = interrupted_send(suite, "failing", sender)
    suite.clock.advance(minutes=2)
    eventually(lambda: state_of(suite, sender) == PacketState.REFUSED)
    client.credit.grant(user_id=sender, amount=1)
    with pytest.raises(InsufficientCredit):
        client.redpacket.send(**request)
    assert suite.balance(sender) == 100


def test_a_stalled_send_that_the_recovery_worker_overtakes_changes_nothing(suite, client):
    sender = suite.user_with(150)
    with ThreadPoolExecutor(1) as pool:
        with suite.faults.holding("Spend") as stall:
            sending = pool.submit(client.redpacket.send, sender_id=sender, total=100, count=2)
            stall.wait_until_hit()
            suite.clock.advance(minutes=2)
            eventually(lambda: state_of(suite, sender) == PacketState.OPENED)
            [packet] = suite.rows(packets, sender_id=sender)
            won = grab(suite, packet).amount
        assert sending.result().packet.id == packet.id
    assert (current(suite, packet).remaining_amount, suite.balance(sender)) == (100 - won, 50)


def test_a_send_whose_reply_is_lost_is_replayed(suite, client):
    sender = suite.user_with(150)
    with suite.faults.losing_replies("Send", only_first=True):
        sent = client.redpacket.send(sender_id=sender, total=100, count=2)
    assert (sent.replayed, suite.balance(sender)) == (True, 50)


def test_a_short_lived_packet_sent_while_credit_is_down_returns_only_what_was_spent(suite, client):
    sender, app = suite.user_with(100), suite.app("redpacket")
    interrupted_send(suite, "failing", sender, ttl={"seconds": 1})
    with suite.faults.failing("Spend") as outage:
        suite.clock.advance(minutes=2)
        outage.wait_until_hit()  # by the recovery worker
        suite.run(expire_packets(app))
        [packet] = suite.rows(packets, sender_id=sender)
        with pytest.raises(NotFound):
            grab(suite, packet)
        suite.wait_for_events()
        assert (packet.state, suite.balance(sender)) == (PacketState.RECORDED, 100)

    suite.clock.advance(minutes=2)
    suite.work_until(lambda: state_of(suite, sender) == PacketState.EXPIRED)
    suite.wait_for_events()
    assert [entry.amount for entry in client.credit.list_entries(user_id=sender)] == [100, -100, 100]

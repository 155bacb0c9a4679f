"""Shorthand for sending and grabbing red packets."""

from windfall.api.redpacket.v1 import redpacket_pb2 as pb


def send(suite, total, count, **fields):
    """A new user sends all that they have."""
    sender = suite.user_with(total, fields.get("unit", "points"))
    return suite.client.redpacket.send(sender_id=sender, total=total, count=count, **fields).packet


def crowd(suite, size):
    return [suite.new() for _ in range(size)]


def grab(suite, packet, user=None):
    return suite.client.redpacket.grab(packet_id=packet.id, user_id=user or suite.new())


def grab_all(suite, packet, users):
    requests = [pb.GrabRequest(packet_id=packet.id, user_id=user) for user in users]
    results = suite.client.redpacket.batch_grab(requests=requests).results
    assert [result.HasField("response") for result in results] == [True] * len(users)
    return [result.response for result in results]


def current(suite, packet):
    return suite.client.redpacket.get_packet(packet_id=packet.id).packet


def amounts(suite, packet):
    """Empty the packet, and give its shares in the order won."""
    return [reply.amount for reply in grab_all(suite, packet, crowd(suite, packet.count))]

"""Reads a grab request, and makes the protobuf messages and events that describe a grab."""

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.api.redpacket.v1.events_pb2 import PacketGrabbed
from windfall.redpacket.domain.packet import Grab, GrabCommand, GrabResult, Packet, PacketState
from windfall.rpc import Call, Fields, timestamp
from windfall.rpc.expiry import expiring_messages
from windfall.rpc.segments import user_segments
from windfall.values import user_and_company

_LOSS_OUTCOMES = {
    PacketState.OPENED: pb.OUTCOME_NOT_STARTED,
    PacketState.SOLD_OUT: pb.OUTCOME_SOLD_OUT,
    PacketState.EXPIRED: pb.OUTCOME_EXPIRED,
    PacketState.CLOSED: pb.OUTCOME_CLOSED,
}


def parse_grab(call: Call, fields: Fields) -> GrabCommand:
    user_id, segments = fields.id("user_id"), user_segments(call, fields)
    return GrabCommand(fields.id("packet_id"), user_id, fields.optional_id("scope_id"), segments)


def grab_message(grab: Grab) -> pb.Grab:
    return pb.Grab(
        user_id=grab.user_id, amount=grab.amount, position=grab.position, grab_time=timestamp(grab.grabbed_at)
    )


def grab_response_message(result: GrabResult) -> pb.GrabResponse:
    packet, amount, replayed, eligible = result
    if amount:
        return pb.GrabResponse(outcome=pb.OUTCOME_WON, amount=amount, replayed=replayed, unit=packet.unit)
    outcome = _LOSS_OUTCOMES[packet.state] if eligible else pb.OUTCOME_NOT_ELIGIBLE
    opens = timestamp(packet.opened_at) if outcome == pb.OUTCOME_NOT_STARTED else None
    return pb.GrabResponse(outcome=outcome, unit=packet.unit, open_time=opens)


def packet_grabbed_message(packet: Packet, grab: Grab, grabbed_before: int) -> PacketGrabbed:
    event = PacketGrabbed(
        packet_id=packet.id,
        rain_id=packet.rain_id,
        user_id=grab.user_id,
        unit=packet.unit,
        amount=grab.amount,
        campaign=packet.campaign,
        sender_id=packet.sender_id,
        funder_id=user_and_company(packet.funder_id)[0],
        position=grab.position,
    )
    event.grab_time.FromMicroseconds(grab.grabbed_at)  # a message that is passed in would be copied
    if packet.expiring:
        event.expiring.extend(expiring_messages(packet.expiring_within(grabbed_before, grab.amount)))
        event.funding_offset = packet.funding_offset + grabbed_before
    return event

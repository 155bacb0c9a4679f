"""Rows as protobuf: replies and events."""

from typing import Any

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketGrabbed, PacketOpened
from windfall.redpacket.domain.packet import FINISHED, Answer, Grab, Packet, State
from windfall.redpacket.domain.splits import Split
from windfall.rpc import timestamp
from windfall.values import Micros, user_and_company

SPLITS = {Split.FAIR: pb.SPLIT_FAIR, Split.SPEED: pb.SPLIT_SPEED, Split.EQUAL: pb.SPLIT_EQUAL}
SPLIT_CHOICES = {pb.SPLIT_UNSPECIFIED: Split.FAIR} | {value: split for split, value in SPLITS.items()}
_STATES = {
    State.OPENED: pb.PACKET_STATE_OPEN,
    State.SOLD_OUT: pb.PACKET_STATE_SOLD_OUT,
    State.EXPIRED: pb.PACKET_STATE_EXPIRED,
    State.CLOSED: pb.PACKET_STATE_CLOSED,
}
_LOSSES = {
    State.OPENED: pb.OUTCOME_NOT_STARTED,
    State.SOLD_OUT: pb.OUTCOME_SOLD_OUT,
    State.EXPIRED: pb.OUTCOME_EXPIRED,
    State.CLOSED: pb.OUTCOME_CLOSED,
}


def packet_message(packet: Packet, now: Micros) -> pb.Packet:
    waits = packet.rain_id and packet.state == State.OPENED and now < packet.opened_at
    return pb.Packet(
        **_funder(packet),
        scope_id=packet.scope_id,
        recipient_count=packet.recipients,
        id=packet.id,
        sender_id=packet.sender_id,
        unit=packet.unit,
        total=packet.total,
        count=packet.shares,
        split=SPLITS[packet.split],
        greeting=packet.greeting,
        campaign=packet.campaign,
        state=pb.PACKET_STATE_NOT_STARTED if waits else _STATES[packet.state],
        grabbed_count=packet.grabbed_count,
        grabbed_amount=packet.grabbed_amount,
        returned_amount=packet.returned_amount,
        remaining_amount=packet.remaining_amount,
        open_time=timestamp(packet.opened_at),
        expire_time=timestamp(packet.expires_at),
        close_time=timestamp(packet.closed_at),
        luckiest=_luckiest(packet),
    )


def grab_message(grab: Grab) -> pb.Grab:
    return pb.Grab(
        user_id=grab.user_id, amount=grab.amount, position=grab.position, grab_time=timestamp(grab.grabbed_at)
    )


def answer_message(answer: Answer) -> pb.GrabResponse:
    packet, amount, replayed, eligible = answer
    if amount:
        return pb.GrabResponse(outcome=pb.OUTCOME_WON, amount=amount, replayed=replayed, unit=packet.unit)
    outcome = _LOSSES[packet.state] if eligible else pb.OUTCOME_NOT_ELIGIBLE
    opens = timestamp(packet.opened_at) if outcome == pb.OUTCOME_NOT_STARTED else None
    return pb.GrabResponse(outcome=outcome, unit=packet.unit, open_time=opens)


def packet_opened(packet: Packet) -> PacketOpened:
    return PacketOpened(
        packet_id=packet.id,
        rain_id=packet.rain_id,
        sender_id=packet.sender_id,
        **_funder(packet),
        unit=packet.unit,
        total=packet.total,
        count=packet.shares,
        split=SPLITS[packet.split],
        greeting=packet.greeting,
        campaign=packet.campaign,
        open_time=timestamp(packet.opened_at),
        expire_time=timestamp(packet.expires_at),
    )


def packet_grabbed(packet: Packet, grab: Grab) -> PacketGrabbed:
    return PacketGrabbed(
        packet_id=packet.id,
        rain_id=packet.rain_id,
        user_id=grab.user_id,
        unit=packet.unit,
        amount=grab.amount,
        campaign=packet.campaign,
        sender_id=packet.sender_id,
        position=grab.position,
        grab_time=timestamp(grab.grabbed_at),
    )


def packet_closed(packet: Packet) -> PacketClosed:
    return PacketClosed(
        packet_id=packet.id,
        rain_id=packet.rain_id,
        **_funder(packet),
        unit=packet.unit,
        returned_amount=packet.returned_amount,
        campaign=packet.campaign,
        state=_STATES[packet.state],
        grabbed_count=packet.grabbed_count,
        grabbed_amount=packet.grabbed_amount,
        luckiest=_luckiest(packet),
        close_time=timestamp(packet.closed_at),
    )


def _funder(packet: Packet) -> dict[str, Any]:
    return dict(zip(("funder_id", "funder_company_id"), user_and_company(packet.funder_id), strict=True))


def _luckiest(packet: Packet) -> pb.Grab | None:
    if packet.state not in FINISHED or not packet.grabbed_count:
        return None
    return pb.Grab(
        user_id=packet.luckiest_user_id,
        amount=packet.luckiest_amount,
        position=packet.luckiest_position,
        grab_time=timestamp(packet.luckiest_at),
    )

"""Reads a request's split, and makes the protobuf messages and events that describe a packet."""

from typing import Any

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.api.redpacket.v1.events_pb2 import PacketClosed, PacketOpened
from windfall.redpacket.domain.packet import FINISHED, Packet, PacketState
from windfall.redpacket.domain.splits import Split, SplitSpec
from windfall.rpc import Fields, timestamp
from windfall.rpc.expiry import expiring_messages
from windfall.values import MAX_AMOUNT, Micros, user_and_company

SPLITS = {Split.FAIR: pb.SPLIT_FAIR, Split.SPEED: pb.SPLIT_SPEED, Split.EQUAL: pb.SPLIT_EQUAL}
SPLIT_CHOICES = {pb.SPLIT_UNSPECIFIED: Split.FAIR} | {value: split for split, value in SPLITS.items()}
_STATES = {
    PacketState.OPENED: pb.PACKET_STATE_OPEN,
    PacketState.SOLD_OUT: pb.PACKET_STATE_SOLD_OUT,
    PacketState.EXPIRED: pb.PACKET_STATE_EXPIRED,
    PacketState.CLOSED: pb.PACKET_STATE_CLOSED,
}


def parse_split_spec(fields: Fields) -> SplitSpec:
    return SplitSpec(
        fields.choice("split", SPLIT_CHOICES),
        fields.amount("total"),
        fields.message.count,
        fields.number("min_share", 1, MAX_AMOUNT, default=1),
        fields.number("max_share", 1, MAX_AMOUNT, default=MAX_AMOUNT),
    )


def packet_message(packet: Packet, now: Micros) -> pb.Packet:
    not_started = packet.rain_id and packet.state == PacketState.OPENED and now < packet.opened_at
    return pb.Packet(
        **_funder_fields(packet),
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
        state=pb.PACKET_STATE_NOT_STARTED if not_started else _STATES[packet.state],
        grabbed_count=packet.grabbed_count,
        grabbed_amount=packet.grabbed_amount,
        returned_amount=packet.returned_amount,
        remaining_amount=packet.remaining_amount,
        open_time=timestamp(packet.opened_at),
        expire_time=timestamp(packet.expires_at),
        close_time=timestamp(packet.closed_at),
        luckiest=_luckiest_message(packet),
    )


def packet_opened_message(packet: Packet) -> PacketOpened:
    return PacketOpened(
        packet_id=packet.id,
        rain_id=packet.rain_id,
        sender_id=packet.sender_id,
        **_funder_fields(packet),
        unit=packet.unit,
        total=packet.total,
        count=packet.shares,
        split=SPLITS[packet.split],
        greeting=packet.greeting,
        campaign=packet.campaign,
        open_time=timestamp(packet.opened_at),
        expire_time=timestamp(packet.expires_at),
    )


def packet_closed_message(packet: Packet) -> PacketClosed:
    return PacketClosed(
        packet_id=packet.id,
        rain_id=packet.rain_id,
        **_funder_fields(packet),
        unit=packet.unit,
        returned_amount=packet.returned_amount,
        campaign=packet.campaign,
        state=_STATES[packet.state],
        grabbed_count=packet.grabbed_count,
        grabbed_amount=packet.grabbed_amount,
        expiring=expiring_messages(packet.expiring_within(packet.grabbed_amount, packet.returned_amount)),
        funding_offset=packet.funding_offset + packet.grabbed_amount if packet.expiring else 0,
        luckiest=_luckiest_message(packet),
        close_time=timestamp(packet.closed_at),
    )


def _funder_fields(packet: Packet) -> dict[str, Any]:
    return dict(zip(("funder_id", "funder_company_id"), user_and_company(packet.funder_id), strict=True))


def _luckiest_message(packet: Packet) -> pb.Grab | None:
    if packet.state not in FINISHED or not packet.grabbed_count:
        return None
    return pb.Grab(
        user_id=packet.luckiest_user_id,
        amount=packet.luckiest_amount,
        position=packet.luckiest_position,
        grab_time=timestamp(packet.luckiest_at),
    )

"""Reads a packet or a rain by its id, and a user's own grab of it."""

from typing import NamedTuple

from windfall.errors import NotFound
from windfall.redpacket.domain.ids import could_be_packet_id
from windfall.redpacket.domain.packet import FUNDED, Grab, GrabCommand, Packet
from windfall.redpacket.domain.rain import combine_parts
from windfall.redpacket.packets.recipients import find_recipient
from windfall.redpacket.rains.lookup import find_rain
from windfall.redpacket.tables import grabs, packets
from windfall.runtime import App
from windfall.values.segments import is_in


class FoundPacket(NamedTuple):
    packet: Packet
    part_ids: list[str]  # the packet ids on its grabs: its own id, or those of a rain's parts
    audience: tuple[str, ...] = ()  # the segments that a rain is limited to


class PacketView(NamedTuple):
    """A packet as one user sees it."""

    packet: Packet
    grab: Grab | None
    eligible: bool


async def find_packet(app: App, packet_id: str) -> FoundPacket:
    if not could_be_packet_id(packet_id):
        whole, funding, audience = await find_rain(app, packet_id)
        parts = await app.store.get_all(packets, [(part_id,) for part_id in funding.part_ids])
        return FoundPacket(combine_parts(whole, [part for part in parts if part]), funding.part_ids, audience)
    [packet] = await app.store.get_all(packets, [(packet_id,)])
    if packet is None or packet.state not in FUNDED:
        raise NotFound(kind="packet", id=packet_id)
    return FoundPacket(packet, [packet_id])


async def view_packet(app: App, viewer: GrabCommand) -> PacketView | NotFound:
    try:
        packet, part_ids, audience = await find_packet(app, viewer.packet_id)
    except NotFound as unknown:
        return unknown
    own = await app.store.get_all(grabs, [(part_id, viewer.user_id) for part_id in part_ids])
    listed = await find_recipient(app, packet, viewer.user_id)
    eligible = packet.is_eligible(viewer.scope_id, is_recipient=listed) and is_in(audience, viewer.segments)
    return PacketView(packet, next(filter(None, own), None), eligible)

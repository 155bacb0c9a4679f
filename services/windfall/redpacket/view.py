"""Reading packets and rains alike."""

from typing import NamedTuple

from windfall.errors import NotFound
from windfall.redpacket.domain.ids import could_be_packet_id
from windfall.redpacket.domain.packet import FUNDED, Grab, Hand, Packet
from windfall.redpacket.domain.rain import together
from windfall.redpacket.rain.definitions import find_rain
from windfall.redpacket.tables import grabs, packets, recipients
from windfall.runtime import App


class Found(NamedTuple):
    packet: Packet
    part_ids: list[str]  # those that its grabs are under


class Seen(NamedTuple):
    packet: Packet
    grab: Grab | None
    eligible: bool


async def find(app: App, packet_id: str) -> Found:
    if not could_be_packet_id(packet_id):
        whole, funding = await find_rain(app, packet_id)
        parts = await app.store.get_all(packets, [(part_id,) for part_id in funding.part_ids])
        return Found(together(whole, [part for part in parts if part]), funding.part_ids)
    [packet] = await app.store.get_all(packets, [(packet_id,)])
    if packet is None or packet.state not in FUNDED:
        raise NotFound(kind="packet", id=packet_id)
    return Found(packet, [packet_id])


async def see(app: App, hand: Hand) -> Seen | NotFound:
    try:
        packet, part_ids = await find(app, hand.packet_id)
    except NotFound as unknown:
        return unknown
    own = await app.store.get_all(grabs, [(part_id, hand.user_id) for part_id in part_ids])
    listed = packet.recipients and any(await app.store.get_all(recipients, [hand[:2]]))
    return Seen(
        packet, next(filter(None, own), None), packet.admits(hand.scope_id, is_recipient=bool(listed))
    )

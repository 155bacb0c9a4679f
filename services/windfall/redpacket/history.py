"""Rebuilds the past events of sends and grabs from the tables, so that the query index can be rebuilt."""

from collections.abc import Iterator

from google.protobuf.message import Message

from windfall.redpacket.domain.packet import FUNDED
from windfall.redpacket.grabs.messages import packet_grabbed_message
from windfall.redpacket.packets.messages import packet_opened_message
from windfall.redpacket.tables import grabs, packets
from windfall.store import View

PACKETS_AT_ONCE = 1000


def past_events(view: View) -> Iterator[Message]:
    funded = packets.c.state.in_([state.value for state in FUNDED])
    for part, grabs_part in zip(view.parts(packets), view.parts(grabs), strict=True):
        page, after = part.select().order_by(part.c.id).limit(PACKETS_AT_ONCE), ""
        while rows := view.connection.execute(page.where(funded, part.c.id > after)).all():
            found = {packet.id: packet for packet in map(packets.to_row, rows)}
            yield from map(packet_opened_message, found.values())
            theirs = grabs_part.select().where(grabs_part.c.packet_id.in_(found))
            for grab in map(grabs.to_row, view.stream(theirs)):
                yield packet_grabbed_message(found[grab.packet_id], grab)
            after = next(reversed(found))

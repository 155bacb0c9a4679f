"""For `windfall repair` and `reindex`: the past events of packets and their grabs."""

from collections import Counter
from collections.abc import Iterator

from windfall.redpacket.domain.packet import FUNDED, Packet
from windfall.redpacket.grabs.messages import packet_grabbed_message
from windfall.redpacket.packets.messages import packet_closed_message, packet_opened_message
from windfall.redpacket.tables import grabs, packets
from windfall.runtime import PastEvent
from windfall.store import View

PACKETS_AT_ONCE = 1000


def past_events(view: View) -> Iterator[PastEvent]:
    funded = packets.c.state.in_([state.value for state in FUNDED])
    for part, grabs_part in zip(view.parts(packets), view.parts(grabs), strict=True):
        page, after = part.select().order_by(part.c.id).limit(PACKETS_AT_ONCE), ""
        while rows := view.connection.execute(page.where(funded, part.c.id > after)).all():
            found = {packet.id: packet for packet in map(packets.to_row, rows)}
            for packet in found.values():
                yield from _packet_events(packet)
            theirs = grabs_part.select().where(grabs_part.c.packet_id.in_(found))
            grabbed: Counter[str] = Counter()
            for grab in map(
                grabs.to_row, view.stream(theirs.order_by(grabs_part.c.packet_id, grabs_part.c.position))
            ):
                event = packet_grabbed_message(found[grab.packet_id], grab, grabbed[grab.packet_id])
                grabbed[grab.packet_id] += grab.amount
                yield PastEvent(grab.user_id, event, grab.grabbed_at)
            after = next(reversed(found))


def _packet_events(packet: Packet) -> Iterator[PastEvent]:
    recorded_at = packet.created_at if packet.rain_id else packet.opened_at  # a rain may open much later
    yield PastEvent(packet.funder_id, packet_opened_message(packet), recorded_at)
    if packet.closed_at is not None:
        yield PastEvent(packet.funder_id, packet_closed_message(packet), packet.closed_at)

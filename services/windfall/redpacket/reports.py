"""The service's figures for a campaign report, and the look-up of a Send by its request id."""

from collections.abc import Iterator

from windfall.redpacket.domain.packet import PacketState
from windfall.redpacket.tables import grabs, packets, send_records
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, sum_figures
from windfall.store import View


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    grab, packet = grabs.c, packets.c
    joined = [
        own.join(owners, grab.packet_id == packet.id)
        for own, owners in zip(view.parts(grabs), view.parts(packets), strict=True)
    ]
    won = scope.includes(packet.campaign, grab.grabbed_at)
    yield from sum_figures(view, "grabbed", joined, won, amount=grab.amount, by=[packet.unit])
    closed = scope.includes(packet.campaign, packet.closed_at), packet.state != PacketState.SOLD_OUT.value
    yield from sum_figures(
        view, "left over", packets, *closed, amount=packet.returned_amount, by=[packet.unit]
    )


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for record in view.select(
        send_records, send_records.c.sender_id == user_id, send_records.c.request_id == request_id
    ):
        packet = view.one(packets, (record.packet_id,))
        yield RequestRecord("Send", record.origin, packet.state, [packet.id], packet.created_at)

"""The RPCs that send, read and close packets. Those that read and close also take a rain's id."""

import asyncio

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import NotFound
from windfall.redpacket.domain.ids import could_be_packet_id, slot_of_packet
from windfall.redpacket.domain.packet import DEFAULT_TTL, MAX_RECIPIENTS, MAX_TTL, MIN_TTL, GrabCommand
from windfall.redpacket.grabs.messages import grab_message
from windfall.redpacket.packets.close import CloseCommand, close_packets
from windfall.redpacket.packets.lookup import PacketView, find_packet, view_packet
from windfall.redpacket.packets.messages import packet_message, parse_split_spec
from windfall.redpacket.packets.send import PacketSpec, SendCommand, send_packet
from windfall.redpacket.rains.lookup import find_rain
from windfall.redpacket.rains.saga import close_rain
from windfall.redpacket.tables import send_records
from windfall.rpc import Call, Fields
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.runtime.units import read_unit
from windfall.wire import to_error_message

MAX_PACKETS_PER_GET = 100


async def send(app: App, call: Call, request: pb.SendRequest) -> pb.SendResponse:
    fields = Fields(request)
    sender_id, split = fields.id("sender_id"), parse_split_spec(fields)
    split.validate()
    spec = PacketSpec(
        fields.account("funder_id", "funder_company_id", default=sender_id),
        await read_unit(app, fields),
        *split,
        greeting=fields.text("greeting"),
        campaign=fields.optional_id("campaign"),
        ttl_micros=fields.duration("ttl", MIN_TTL, MAX_TTL) or DEFAULT_TTL,
        scope_id=fields.optional_id("scope_id"),
    )
    recipient_ids = sorted(set(fields.ids("recipient_ids", max_items=MAX_RECIPIENTS)))
    if 0 < len(recipient_ids) < split.shares:
        raise fields.invalid("count", f"must be at most the number of recipients ({len(recipient_ids)})")
    command = SendCommand(call.idempotency_key(fields, *spec, recipient_ids), sender_id, spec, recipient_ids)
    await admit(app, "send", command, lambda: app.store.at(command.slot).get(send_records, command.key))
    packet, replayed = await send_packet(app, command)
    return pb.SendResponse(packet=packet_message(packet, app.clock()), replayed=replayed)


async def get_packet(app: App, call: Call, request: pb.GetPacketRequest) -> pb.GetPacketResponse:
    found = await find_packet(app, Fields(request).id("packet_id"))
    return pb.GetPacketResponse(packet=packet_message(found.packet, app.clock()))


async def batch_get_packets(
    app: App, call: Call, request: pb.BatchGetPacketsRequest
) -> pb.BatchGetPacketsResponse:
    fields = Fields(request)
    viewer = fields.id("user_id"), fields.optional_id("scope_id"), user_segments(call, fields)
    packet_ids = fields.ids("packet_ids", min_items=1, max_items=MAX_PACKETS_PER_GET)
    distinct = list(set(packet_ids))  # a rain takes up to 200 reads, which repeating its id must not multiply
    views = await asyncio.gather(*(view_packet(app, GrabCommand(id, *viewer)) for id in distinct))
    results = {id: _view_message(app, view) for id, view in zip(distinct, views, strict=True)}
    return pb.BatchGetPacketsResponse(results=[results[id] for id in packet_ids])


async def close_packet(app: App, call: Call, request: pb.ClosePacketRequest) -> pb.ClosePacketResponse:
    fields = Fields(request)
    packet_id, operator = fields.id("packet_id"), call.operator(fields)
    if could_be_packet_id(packet_id):
        command = CloseCommand(packet_id, operator if call.is_operator else None)
        await app.store.at(slot_of_packet(packet_id)).write(close_packets, command)
    else:
        await close_rain(app, await find_rain(app, packet_id), operator)
    found = await find_packet(app, packet_id)
    return pb.ClosePacketResponse(packet=packet_message(found.packet, app.clock()))


def _view_message(app: App, view: PacketView | NotFound) -> pb.BatchGetPacketsResponse.Result:
    if isinstance(view, NotFound):
        return pb.BatchGetPacketsResponse.Result(error=to_error_message(view))
    packet, own = packet_message(view.packet, app.clock()), grab_message(view.grab) if view.grab else None
    return pb.BatchGetPacketsResponse.Result(
        view=pb.PacketView(packet=packet, grab=own, eligible=view.eligible)
    )

import asyncio
from functools import partial

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.concurrency import scatter
from windfall.errors import NotFound, Outcome, PermissionDenied, unwrap
from windfall.redpacket import send as sending
from windfall.redpacket.domain.ids import could_be_packet_id, slot_of_packet
from windfall.redpacket.domain.packet import DEFAULT_TTL, MAX_RECIPIENTS, MAX_TTL, MIN_TTL, Answer, Hand
from windfall.redpacket.domain.rain import Stage
from windfall.redpacket.expire import close
from windfall.redpacket.grab import grab_packets
from windfall.redpacket.messages import answer_message, grab_message, packet_message
from windfall.redpacket.rain import put as declaring
from windfall.redpacket.rain.complete import close_rain
from windfall.redpacket.rain.definitions import find_rain, normalise
from windfall.redpacket.rain.grab import grab_rain
from windfall.redpacket.requests import cut_of, hand_of
from windfall.redpacket.tables import fundings, grabs, rains, receipts
from windfall.redpacket.view import Seen, find, see
from windfall.rpc import Call, Fields, Page, result_of, run_batch
from windfall.runtime import App
from windfall.runtime.admission import admit, admitted
from windfall.store.catalog import Put
from windfall.wire import to_error_message

MAX_VIEWS = 100


async def send(app: App, call: Call, request: pb.SendRequest) -> pb.SendResponse:
    given = Fields(request)
    sender_id, cut = given.id("sender_id"), cut_of(given)
    cut.check()
    terms = sending.Terms(
        given.account("funder_id", "funder_company_id", default=sender_id),
        given.unit(app.settings.units),
        *cut,
        greeting=given.text("greeting"),
        campaign=given.optional_id("campaign"),
        ttl_micros=given.duration("ttl", MIN_TTL, MAX_TTL) or DEFAULT_TTL,
        scope_id=given.optional_id("scope_id"),
    )
    recipient_ids = sorted(set(given.ids("recipient_ids", most=MAX_RECIPIENTS)))
    if 0 < len(recipient_ids) < cut.shares:
        raise given.invalid("count", f"must be at most the number of recipients ({len(recipient_ids)})")
    command = sending.Send(
        call.idempotency_key(given, *terms, recipient_ids), sender_id, terms, recipient_ids
    )
    await admit(app, "send", command, lambda: app.store.at(command.slot).get(receipts, command.key))
    packet, replayed = await sending.send(app, command)
    return pb.SendResponse(packet=packet_message(packet, app.clock()), replayed=replayed)


async def grab(app: App, call: Call, request: pb.GrabRequest) -> pb.GrabResponse:
    [outcome] = await _grab_all(app, [hand_of(Fields(request))])
    return answer_message(unwrap(outcome))


async def batch_grab(app: App, call: Call, request: pb.BatchGrabRequest) -> pb.BatchGrabResponse:
    outcomes = await run_batch(request, hand_of, partial(_grab_all, app))
    results = [result_of(pb.BatchGrabResponse.Result, answer_message, each) for each in outcomes]
    return pb.BatchGrabResponse(results=results)


async def get_packet(app: App, call: Call, request: pb.GetPacketRequest) -> pb.GetPacketResponse:
    found = await find(app, Fields(request).id("packet_id"))
    return pb.GetPacketResponse(packet=packet_message(found.packet, app.clock()))


async def batch_get_packets(
    app: App, call: Call, request: pb.BatchGetPacketsRequest
) -> pb.BatchGetPacketsResponse:
    given = Fields(request)
    viewer = given.id("user_id"), given.optional_id("scope_id")
    packet_ids = given.ids("packet_ids", least=1, most=MAX_VIEWS)
    views = await asyncio.gather(*(see(app, Hand(packet_id, *viewer)) for packet_id in packet_ids))
    return pb.BatchGetPacketsResponse(results=[_view(app, each) for each in views])


async def list_grabs(app: App, call: Call, request: pb.ListGrabsRequest) -> pb.ListGrabsResponse:
    page = Page(request)
    packet, part_ids = await find(app, Fields(request).id("packet_id"))
    if call.user_id and packet.rain_id:
        raise PermissionDenied(why="a rain's id is no secret, so its winners are not for users to list")
    shards = list({app.store.at(slot_of_packet(part_id)) for part_id in part_ids})
    slot = None if part_ids[1:] else slot_of_packet(part_ids[0])
    rows, token = await page.fetch(
        shards, grabs, grabs.c.packet_id.in_(part_ids), order=["packet_id", "position"], slot=slot
    )
    return pb.ListGrabsResponse(grabs=map(grab_message, rows), next_page_token=token)


async def close_packet(app: App, call: Call, request: pb.ClosePacketRequest) -> pb.ClosePacketResponse:
    packet_id = Fields(request).id("packet_id")
    if could_be_packet_id(packet_id):
        await app.store.at(slot_of_packet(packet_id)).write(close, packet_id)
    else:
        await close_rain(app, await find_rain(app, packet_id))
    return pb.ClosePacketResponse(packet=packet_message((await find(app, packet_id)).packet, app.clock()))


async def put_rain(app: App, call: Call, request: pb.PutRainRequest) -> pb.PutRainResponse:
    given = Fields(request)
    normalise(given.nested("rain"), app.settings.units)
    stored = await declaring.put_rain(
        app, Put(request.rain, given.optional_id("etag"), request.validate_only)
    )
    return pb.PutRainResponse(rain=stored.message, etag=stored.etag, change=stored.change)


async def get_rain(app: App, call: Call, request: pb.GetRainRequest) -> pb.GetRainResponse:
    rain_id = Fields(request).id("rain_id")
    funding = await app.store.catalog.get(fundings, (rain_id,))
    if funding is None or funding.stage == Stage.REFUSED:
        raise NotFound(kind="rain", id=rain_id)
    stored = await rains.get(app.store, rain_id)
    return pb.GetRainResponse(rain=stored.message, etag=stored.etag)


async def _grab_all(app: App, hands: list[Hand]) -> list[Outcome[Answer]]:
    async def grab_at(rain_id: str, own: list[Hand]) -> list[Outcome[Answer]]:
        if rain_id:
            return await grab_rain(app, rain_id, [hand.user_id for hand in own])
        return await grab_packets(app, own)

    async def has_won(hand: Hand) -> bool:
        seen = await see(app, hand)
        return isinstance(seen, Seen) and seen.grab is not None

    return await admitted(app, "grab", hands, lambda some: scatter(some, _rain_of, grab_at), has_won)


def _rain_of(hand: Hand) -> str:
    return "" if could_be_packet_id(hand.packet_id) else hand.packet_id


def _view(app: App, seen: Seen | NotFound) -> pb.BatchGetPacketsResponse.Result:
    if isinstance(seen, NotFound):
        return pb.BatchGetPacketsResponse.Result(error=to_error_message(seen))
    packet, own = packet_message(seen.packet, app.clock()), grab_message(seen.grab) if seen.grab else None
    return pb.BatchGetPacketsResponse.Result(
        view=pb.PacketView(packet=packet, grab=own, eligible=seen.eligible)
    )

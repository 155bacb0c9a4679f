from functools import partial

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import NotFound, Outcome, WindfallError, unwrap
from windfall.redpacket import send as sending
from windfall.redpacket.domain.ids import could_be_packet_id, slot_of_packet
from windfall.redpacket.domain.packet import DEFAULT_TTL, FUNDED, MAX_TTL, MIN_TTL, Answer, Packet
from windfall.redpacket.domain.splits import Split, check_split
from windfall.redpacket.gate import Hand
from windfall.redpacket.grab import grab_all
from windfall.redpacket.messages import SPLITS, answer_message, grab_message, packet_message
from windfall.redpacket.tables import grabs, packets
from windfall.rpc import Call, Fields, Page, run_batch
from windfall.runtime import App
from windfall.wire import to_error_message

_SPLIT_CHOICES = {pb.SPLIT_UNSPECIFIED: Split.FAIR} | {value: split for split, value in SPLITS.items()}


async def send(app: App, call: Call, request: pb.SendRequest) -> pb.SendResponse:
    given = Fields(request)
    terms = sending.Terms(
        unit=given.unit(app.settings.units),
        total=given.amount("total"),
        shares=request.count,
        split=given.choice("split", _SPLIT_CHOICES),
        greeting=given.text("greeting"),
        campaign=given.optional_id("campaign"),
        ttl_micros=given.duration("ttl", MIN_TTL, MAX_TTL) or DEFAULT_TTL,
    )
    check_split(terms.total, terms.shares)
    command = sending.Send(call.request(given, *terms), given.id("sender_id"), terms)
    packet, replayed = await sending.send(app, command)
    return pb.SendResponse(packet=packet_message(packet), replayed=replayed)


async def grab(app: App, call: Call, request: pb.GrabRequest) -> pb.GrabResponse:
    [outcome] = await grab_all(app, [_hand(Fields(request))])
    return answer_message(unwrap(outcome))


async def batch_grab(app: App, call: Call, request: pb.BatchGrabRequest) -> pb.BatchGrabResponse:
    outcomes = await run_batch(request, _hand, partial(grab_all, app))
    return pb.BatchGrabResponse(results=map(_result, outcomes))


async def get_packet(app: App, call: Call, request: pb.GetPacketRequest) -> pb.GetPacketResponse:
    return pb.GetPacketResponse(packet=packet_message(await _funded(app, Fields(request))))


async def list_grabs(app: App, call: Call, request: pb.ListGrabsRequest) -> pb.ListGrabsResponse:
    page = Page(request)
    packet = await _funded(app, Fields(request))
    slot = slot_of_packet(packet.id)
    rows, token = await page.fetch(
        app.store.at(slot), grabs, grabs.c.packet_id == packet.id, order=["position"], slot=slot
    )
    return pb.ListGrabsResponse(grabs=map(grab_message, rows), next_page_token=token)


def _hand(given: Fields) -> Hand:
    user_id = given.id("user_id")
    return Hand(_packet_id(given), user_id)


def _packet_id(given: Fields) -> str:
    packet_id = given.id("packet_id")
    if not could_be_packet_id(packet_id):
        raise NotFound(kind="packet", id=packet_id)
    return packet_id


async def _funded(app: App, given: Fields) -> Packet:
    packet_id = _packet_id(given)
    packet = await app.store.at(slot_of_packet(packet_id)).get(packets, (packet_id,))
    if packet is None or packet.state not in FUNDED:
        raise NotFound(kind="packet", id=packet_id)
    return packet


def _result(outcome: Outcome[Answer]) -> pb.BatchGrabResponse.Result:
    if isinstance(outcome, WindfallError):
        return pb.BatchGrabResponse.Result(error=to_error_message(outcome))
    return pb.BatchGrabResponse.Result(response=answer_message(outcome))

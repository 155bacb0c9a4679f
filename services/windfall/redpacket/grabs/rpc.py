"""The RPCs that grab packets and rains, and list their grabs."""

from functools import partial

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.concurrency import scatter
from windfall.errors import Outcome, PermissionDenied, unwrap
from windfall.redpacket.domain.ids import could_be_packet_id, slot_of_packet
from windfall.redpacket.domain.packet import GrabCommand, GrabResult
from windfall.redpacket.grabs.grab import grab_packets
from windfall.redpacket.grabs.messages import grab_message, grab_response_message, parse_grab
from windfall.redpacket.grabs.winner_cache import WinnerCache
from windfall.redpacket.packets.lookup import PacketView, find_packet, view_packet
from windfall.redpacket.rains.grab import grab_rain
from windfall.redpacket.tables import grabs
from windfall.rpc import Call, Fields, Page, batch_result_message, run_batch
from windfall.runtime import App
from windfall.runtime.admission import is_restricted, run_admitted


async def grab(app: App, call: Call, request: pb.GrabRequest) -> pb.GrabResponse:
    command = parse_grab(call, Fields(request))
    # Most grabs come too late. Unless a toggle could refuse one, it needs none of the steps below.
    if (result := app.singleton(WinnerCache).result_of(command)) and not is_restricted(app, "grab"):
        return grab_response_message(result)
    [outcome] = await _grab_all(app, [command])
    return grab_response_message(unwrap(outcome))


async def batch_grab(app: App, call: Call, request: pb.BatchGrabRequest) -> pb.BatchGrabResponse:
    outcomes = await run_batch(request, partial(parse_grab, call), partial(_grab_all, app))
    results = [
        batch_result_message(pb.BatchGrabResponse.Result, grab_response_message, each) for each in outcomes
    ]
    return pb.BatchGrabResponse(results=results)


async def list_grabs(app: App, call: Call, request: pb.ListGrabsRequest) -> pb.ListGrabsResponse:
    page = Page(request)
    packet, part_ids, _ = await find_packet(app, Fields(request).id("packet_id"))
    if call.user_id and packet.rain_id:
        raise PermissionDenied(why="a rain's id is no secret, so its winners are not for users to list")
    shards = list({app.store.at(slot_of_packet(part_id)) for part_id in part_ids})
    slot = None if part_ids[1:] else slot_of_packet(part_ids[0])
    rows, token = await page.fetch(
        shards, grabs, grabs.c.packet_id.in_(part_ids), order=["packet_id", "position"], slot=slot
    )
    return pb.ListGrabsResponse(grabs=map(grab_message, rows), next_page_token=token)


async def _grab_all(app: App, commands: list[GrabCommand]) -> list[Outcome[GrabResult]]:
    async def grab_at(rain_id: str, own: list[GrabCommand]) -> list[Outcome[GrabResult]]:
        if rain_id:
            return await grab_rain(app, rain_id, own)
        return await grab_packets(app, own)

    async def has_won(command: GrabCommand) -> bool:
        view = await view_packet(app, command)
        return isinstance(view, PacketView) and view.grab is not None

    return await run_admitted(app, "grab", commands, lambda some: scatter(some, _rain_of, grab_at), has_won)


def _rain_of(command: GrabCommand) -> str:
    return "" if could_be_packet_id(command.packet_id) else command.packet_id

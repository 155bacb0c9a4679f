"""The RPCs that define and read rains, and close a campaign's."""

import sqlalchemy as sa

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import NotFound
from windfall.redpacket.admin.put_rain import normalise_rain, store_and_fund_rain
from windfall.redpacket.domain.packet import PacketState
from windfall.redpacket.domain.rain import FundingStage
from windfall.redpacket.packets.lookup import find_packet
from windfall.redpacket.rains.funded import latest_rains_of
from windfall.redpacket.rains.lookup import RainWithFunding, read_rain
from windfall.redpacket.rains.saga import advance_rain, close_rain
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Call, Fields
from windfall.rpc.definitions import page_of_definitions, parse_operator, parse_put
from windfall.rpc.paging import MAX_PAGE_SIZE
from windfall.runtime import App
from windfall.runtime.units import declared_units
from windfall.store import View
from windfall.values import MAX_INT64

_IS_NOT_REFUSED = rains.table.c.id.not_in(
    sa.select(fundings.c.rain_id)
    .select_from(sa.table(fundings.name))
    .where(fundings.c.stage == FundingStage.REFUSED.value)
)


async def put_rain(app: App, call: Call, request: pb.PutRainRequest) -> pb.PutRainResponse:
    fields = Fields(request)
    normalise_rain(fields.nested("rain"), await declared_units(app, fields))
    stored = await store_and_fund_rain(app, parse_put(call, fields, request.rain))
    return pb.PutRainResponse(rain=stored.message, etag=stored.etag, change=stored.change)


async def get_rain(app: App, call: Call, request: pb.GetRainRequest) -> pb.GetRainResponse:
    rain_id = Fields(request).id("rain_id")
    funding = await app.store.catalog.get(fundings, (rain_id,))
    if funding is None or funding.stage == FundingStage.REFUSED:
        raise NotFound(kind="rain", id=rain_id)
    stored = await rains.get(app.store, rain_id)
    return pb.GetRainResponse(rain=stored.message, etag=stored.etag)


async def list_rains(app: App, call: Call, request: pb.ListRainsRequest) -> pb.ListRainsResponse:
    listed, token = await page_of_definitions(app.store, rains, request, _IS_NOT_REFUSED)
    return pb.ListRainsResponse(rains=listed, next_page_token=token)


async def close_rains(app: App, call: Call, request: pb.CloseRainsRequest) -> pb.CloseRainsResponse:
    fields = Fields(request)
    of_campaign, operator = rains.table.c.campaign == fields.id("campaign"), parse_operator(fields)

    def read_rains(view: View) -> list[RainWithFunding]:
        rows = view.select(rains.table, of_campaign, _IS_NOT_REFUSED, order_by=[rains.table.c.id])
        return [read_rain(view, row.id) for row in rows]

    found = await app.store.catalog.read_snapshot(read_rains)
    still_open = [rain for rain in found if await _is_open(app, rain)]
    for rain in () if request.validate_only else still_open:
        funding = await advance_rain(app, rain)  # one that is still being funded can't be closed yet
        await close_rain(app, rain._replace(funding=funding), operator)
    return pb.CloseRainsResponse(closed_ids=[rain.whole.id for rain in still_open], found_count=len(found))


async def find_funded_rains(
    app: App, call: Call, request: pb.FindFundedRainsRequest
) -> pb.FindFundedRainsResponse:
    fields = Fields(request)
    funder, limit = (
        fields.account("funder_id", "funder_company_id"),
        fields.number("limit", 1, MAX_PAGE_SIZE + 1),
    )
    moment = fields.time("before_time")
    before = MAX_INT64 if moment is None else moment, fields.text("before_id")
    return pb.FindFundedRainsResponse(rains=await latest_rains_of(app, funder, before, limit))


async def _is_open(app: App, rain: RainWithFunding) -> bool:
    if rain.funding.stage == FundingStage.RECORDED:
        return True
    return (await find_packet(app, rain.whole.id)).packet.state == PacketState.OPENED

"""The RPCs that define and read rains."""

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import NotFound
from windfall.redpacket.admin.put_rain import normalise_rain, store_and_fund_rain
from windfall.redpacket.domain.rain import FundingStage
from windfall.redpacket.tables import fundings, rains
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store.catalog import PutDefinitionCommand


async def put_rain(app: App, call: Call, request: pb.PutRainRequest) -> pb.PutRainResponse:
    fields = Fields(request)
    normalise_rain(fields.nested("rain"), app.settings.units)
    stored = await store_and_fund_rain(
        app, PutDefinitionCommand(request.rain, fields.optional_id("etag"), request.validate_only)
    )
    return pb.PutRainResponse(rain=stored.message, etag=stored.etag, change=stored.change)


async def get_rain(app: App, call: Call, request: pb.GetRainRequest) -> pb.GetRainResponse:
    rain_id = Fields(request).id("rain_id")
    funding = await app.store.catalog.get(fundings, (rain_id,))
    if funding is None or funding.stage == FundingStage.REFUSED:
        raise NotFound(kind="rain", id=rain_id)
    stored = await rains.get(app.store, rain_id)
    return pb.GetRainResponse(rain=stored.message, etag=stored.etag)

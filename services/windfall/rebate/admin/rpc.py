"""The RPCs that define and read rebates."""

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.admin.put_rebate import normalise_rebate, put_rebates, require_skus
from windfall.rebate.tables import rebates
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store.catalog import PutDefinitionCommand


async def put_rebate(app: App, call: Call, request: pb.PutRebateRequest) -> pb.PutRebateResponse:
    fields = Fields(request)
    normalise_rebate(fields.nested("rebate"), app.settings.units)
    put = PutDefinitionCommand(request.rebate, fields.optional_id("etag"), request.validate_only)
    if not put.validate_only:
        await require_skus(app, put.message)
    stored = await app.store.catalog.write(put_rebates, put)
    return pb.PutRebateResponse(rebate=stored.message, etag=stored.etag, change=stored.change)


async def get_rebate(app: App, call: Call, request: pb.GetRebateRequest) -> pb.GetRebateResponse:
    stored = await rebates.get(app.store, Fields(request).id("rebate_id"))
    return pb.GetRebateResponse(rebate=stored.message, etag=stored.etag)

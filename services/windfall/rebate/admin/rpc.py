"""The RPCs that define, read and close rebates."""

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.admin.checks import normalise_rebate
from windfall.rebate.admin.close_rebates import CloseRebatesCommand, close_campaigns
from windfall.rebate.admin.put_rebate import PutRebateCommand, copy_awards, put_rebates, require_skus
from windfall.rebate.tables import rebates
from windfall.rpc import Call, Fields
from windfall.rpc.definitions import page_of_definitions, parse_operator, parse_put
from windfall.runtime import App
from windfall.runtime.units import declared_units


async def put_rebate(app: App, call: Call, request: pb.PutRebateRequest) -> pb.PutRebateResponse:
    fields = Fields(request)
    normalise_rebate(fields.nested("rebate"), await declared_units(app, fields), app.settings.timezone.key)
    put = parse_put(call, fields, request.rebate)
    if not put.validate_only:
        await require_skus(app, put.message)
    stored = await app.store.catalog.write(put_rebates, PutRebateCommand(put, await copy_awards(app, put)))
    return pb.PutRebateResponse(rebate=stored.message, etag=stored.etag, change=stored.change)


async def get_rebate(app: App, call: Call, request: pb.GetRebateRequest) -> pb.GetRebateResponse:
    stored = await rebates.get(app.store, Fields(request).id("rebate_id"))
    return pb.GetRebateResponse(rebate=stored.message, etag=stored.etag)


async def list_rebates(app: App, call: Call, request: pb.ListRebatesRequest) -> pb.ListRebatesResponse:
    listed, token = await page_of_definitions(app.store, rebates, request)
    return pb.ListRebatesResponse(rebates=listed, next_page_token=token)


async def close_rebates(app: App, call: Call, request: pb.CloseRebatesRequest) -> pb.CloseRebatesResponse:
    fields = Fields(request)
    command = CloseRebatesCommand(fields.id("campaign"), request.validate_only, parse_operator(fields))
    closed_ids, found_count = await app.store.catalog.write(close_campaigns, command, critical=True)
    return pb.CloseRebatesResponse(closed_ids=closed_ids, found_count=found_count)

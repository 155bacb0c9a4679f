"""The RPCs that sell, grant, revoke and refund SKUs, and those that read SKUs and their orders."""

from windfall.activity.availability import for_caller, hide_draft, is_hidden, require_visible
from windfall.activity.domain.sku_orders import SkuOperation
from windfall.activity.lookups import find_definition, find_stock
from windfall.activity.sku_orders.prices import price_messages
from windfall.activity.sku_orders.refunds import find_completed, return_price
from windfall.activity.sku_orders.saga import require_completed
from windfall.activity.sku_orders.steps import SkuOrderResult
from windfall.activity.skus.listings import read_listings
from windfall.activity.skus.messages import sku_order_message
from windfall.activity.skus.ordering import place_order
from windfall.activity.skus.refund import RefundCommand, record_refunds
from windfall.activity.skus.revoke import revoke_grant
from windfall.activity.skus.steps import SkuOrderCommand
from windfall.activity.tables import sku_orders
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.concurrency import shielded
from windfall.errors import NotFound, Refusal
from windfall.rpc import Call, Fields, Page
from windfall.rpc.prices import expected_prices
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.sharding import slot_of
from windfall.telemetry.metrics import EXCHANGES

_COMPLETED, _REFUSED, _FAILED = map(EXCHANGES.labels, ("completed", "refused", "failed"))


async def exchange(app: App, call: Call, request: pb.ExchangeRequest) -> pb.ExchangeResponse:
    try:
        order, replayed = await _admit_and_order(app, call, "exchange", Fields(request))
    except BaseException as error:  # a caller that hung up counts as a failure too
        (_REFUSED if isinstance(error, Refusal) else _FAILED).inc()
        raise
    _COMPLETED.inc()
    return pb.ExchangeResponse(
        quota=pb.Quota.FromString(order.answer),
        replayed=replayed,
        order_id=order.id,
        activity_id=order.activity_id,
        price=order.price,
        unit=order.unit,
        extra_prices=price_messages(order.prices[1:]),
    )


async def grant_draws(app: App, call: Call, request: pb.GrantDrawsRequest) -> pb.GrantDrawsResponse:
    order, replayed = await _admit_and_order(app, call, "grant", Fields(request))
    return pb.GrantDrawsResponse(
        quota=pb.Quota.FromString(order.answer),
        replayed=replayed,
        order_id=order.id,
        activity_id=order.activity_id,
    )


async def _admit_and_order(app: App, call: Call, operation: SkuOperation, fields: Fields) -> SkuOrderResult:
    """Returns a completed order, or raises the refusal that cancelled it."""
    request_id, user_id, sku_id = fields.id("request_id"), fields.id("user_id"), fields.id("sku_id")
    expected = expected_prices(fields) if operation == "exchange" else ()
    command = SkuOrderCommand.of(call.origin, request_id, operation, user_id, sku_id, expected)
    if operation == "exchange":
        command = command._replace(segments=user_segments(call, fields))
        await admit(app, operation, command, lambda: app.store.of(user_id).get(sku_orders, command.order_key))
    try:
        result = await place_order(app, command, critical=call.is_internal)
    except Refusal as error:
        raise hide_draft(call, error, "sku", sku_id) from None
    require_completed(result.order)
    return result


async def revoke_draws(app: App, call: Call, request: pb.RevokeDrawsRequest) -> pb.RevokeDrawsResponse:
    fields = Fields(request)
    order = await revoke_grant(app, fields.id("user_id"), call.origin, fields.id("grant_request_id"))
    return pb.RevokeDrawsResponse(granted=order.draws, revoked=order.revoked or 0)


async def refund_exchange(
    app: App, call: Call, request: pb.RefundExchangeRequest
) -> pb.RefundExchangeResponse:
    fields = Fields(request)
    user_id, operator = fields.id("user_id"), call.operator(fields, needs_reason=True)
    command = RefundCommand(await find_completed(app, user_id, fields.id("order_id"), "exchange"), operator)
    refund, replayed = await app.store.of(user_id).write(record_refunds, command)
    await shielded(return_price(app, refund))
    return pb.RefundExchangeResponse(
        draws=refund.draws,
        amount=refund.amount,
        unit=refund.unit,
        extra_amounts=price_messages(refund.amounts[1:]),
        replayed=replayed,
    )


async def list_sku_orders(app: App, call: Call, request: pb.ListSkuOrdersRequest) -> pb.ListSkuOrdersResponse:
    user_id = Fields(request).id("user_id")
    rows, token = await Page(request).fetch(
        app.store.of(user_id),
        sku_orders,
        sku_orders.c.user_id == user_id,
        sku_orders.c.operation.in_(("grant", "exchange")),
        order=["created_at", "id"],
        newest_first=True,
        slot=slot_of(user_id),
    )
    return pb.ListSkuOrdersResponse(orders=map(sku_order_message, rows), next_page_token=token)


async def list_skus(app: App, call: Call, request: pb.ListSkusRequest) -> pb.ListSkusResponse:
    fields = Fields(request)
    user_id = fields.optional_id("user_id")
    definition, activity = await find_definition(app, fields.id("activity_id"))
    activity = for_caller(call, fields, require_visible(call, activity))
    skus, token = Page(request).paginate_large(definition.skus, lambda sku: sku)
    return pb.ListSkusResponse(skus=await read_listings(app, activity, skus, user_id), next_page_token=token)


async def get_sku(app: App, call: Call, request: pb.GetSkuRequest) -> pb.GetSkuResponse:
    fields = Fields(request)
    user_id, stock = fields.optional_id("user_id"), await find_stock(app, fields.id("sku_id"))
    definition, activity = await find_definition(app, stock.activity_id)
    skus = [sku for sku in definition.skus if sku.id == stock.sku_id]
    if not skus or is_hidden(call, activity):
        raise NotFound(kind="sku", id=stock.sku_id)
    [listing] = await read_listings(app, for_caller(call, fields, activity), skus, user_id)
    return pb.GetSkuResponse(listing=listing, activity_id=activity.id)

"""The RPCs that define, list and sell the shop's items, and those that read and give back redemptions."""

from windfall.activity.shop.catalog import parse_item
from windfall.activity.shop.listings import read_listings
from windfall.activity.shop.messages import award_of, redemption_message
from windfall.activity.shop.put_item import PutItemCommand, normalise_item, put_items
from windfall.activity.shop.redeeming import redeem_item
from windfall.activity.shop.steps import RedeemCommand
from windfall.activity.sku_orders.prices import price_messages
from windfall.activity.sku_orders.refunds import find_completed, record_returns, return_price
from windfall.activity.sku_orders.saga import require_completed
from windfall.activity.tables import items, sku_orders
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UPDATED
from windfall.concurrency import shielded
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, Page
from windfall.rpc.definitions import page_of_definitions, parse_put
from windfall.rpc.prices import expected_prices
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.runtime.awards import fetch_award
from windfall.runtime.units import declared_units
from windfall.sharding import slot_of
from windfall.store.catalog import Definition
from windfall.store.history import mark_answered
from windfall.values.sizes import KIB
from windfall.values.win_ids import MAX_QUANTITY, REDEEMED

MAX_SHOWN_AWARD_BYTES = 20 * KIB  # its title, description and image


async def redeem(app: App, call: Call, request: pb.RedeemRequest) -> pb.RedeemResponse:
    fields = Fields(request)
    item_id, quantity = fields.short_id("item_id"), fields.number("quantity", 1, MAX_QUANTITY, default=1)
    user_id, expected = fields.id("user_id"), expected_prices(fields)
    command = RedeemCommand(
        call.idempotency_key(fields, item_id, quantity, expected),
        user_id,
        item_id,
        quantity,
        expected,
        user_segments(call, fields),
    )
    await admit(app, "exchange", command, lambda: app.store.of(user_id).get(sku_orders, command.order_key))
    order, replayed = await redeem_item(app, command)
    require_completed(order)
    return pb.RedeemResponse(
        order_id=order.id,
        draw_ids=order.win_ids,
        award_id=award_of(order).id,
        paid=price_messages(order.prices),
        replayed=replayed,
    )


async def list_items(app: App, call: Call, request: pb.ListItemsRequest) -> pb.ListItemsResponse:
    fields, now = Fields(request), app.clock()
    user_id, segments = fields.optional_id("user_id", call.user_id), user_segments(call, fields)

    def is_shown(row: Definition) -> bool:
        return not call.user_id or parse_item(row.body).why_not_on_sale(now) in (None, "not_begun")

    listed, token = await page_of_definitions(
        app.store, items, request, keep=is_shown, more_bytes=MAX_SHOWN_AWARD_BYTES
    )
    return pb.ListItemsResponse(
        items=await read_listings(app, listed, user_id, segments), next_page_token=token
    )


async def list_redemptions(
    app: App, call: Call, request: pb.ListRedemptionsRequest
) -> pb.ListRedemptionsResponse:
    fields, order = Fields(request), sku_orders.c
    user_id, order_id = fields.id("user_id"), fields.optional_id("order_id")
    rows, token = await Page(request).fetch(
        app.store.of(user_id),
        sku_orders,
        order.user_id == user_id,
        order.operation == "redeem",
        *([order.id == order_id] if order_id else []),
        order=["created_at", "id"],
        newest_first=True,
        slot=slot_of(user_id),
        bytes_of=lambda row: redemption_message(row).ByteSize(),
    )
    return pb.ListRedemptionsResponse(redemptions=map(redemption_message, rows), next_page_token=token)


async def return_item(app: App, call: Call, request: pb.ReturnItemRequest) -> pb.ReturnItemResponse:
    fields = Fields(request)
    user_id, win_id = fields.id("user_id"), fields.id("draw_id")
    order = await find_completed(app, user_id, win_id.removeprefix(REDEEMED).rpartition("-")[0], "redeem")
    if win_id not in order.win_ids:
        raise NotFound(kind="win", id=win_id)
    refund = await app.store.of(user_id).write(
        record_returns, (order, order.win_ids.index(win_id)), critical=True
    )
    await shielded(return_price(app, refund))
    return pb.ReturnItemResponse()


async def put_item(app: App, call: Call, request: pb.PutItemRequest) -> pb.PutItemResponse:
    fields = Fields(request)
    release = normalise_item(
        fields.nested("item"), await declared_units(app, fields), app.settings.timezone.key
    )
    put = parse_put(call, fields, request.item)
    found = await fetch_award(app, request.item.award_id, missing_ok=put.validate_only)
    award = found.SerializeToString(deterministic=True) if found else None
    if request.item.stock_id and not put.validate_only:
        await app.peers.strategy.get_stock(stock_id=request.item.stock_id)
    item, etag, change = await app.store.catalog.write(put_items, PutItemCommand(put, release, award))
    if change == CHANGE_UPDATED and not put.validate_only:
        await mark_answered(app.store.catalog, (items.kind, item.id, ""), etag)
    return pb.PutItemResponse(item=item, etag=etag, change=change)


async def get_item(app: App, call: Call, request: pb.GetItemRequest) -> pb.GetItemResponse:
    stored = await items.get(app.store, Fields(request).short_id("item_id"))
    return pb.GetItemResponse(item=stored.message, etag=stored.etag)

import asyncio
from functools import partial

import sqlalchemy as sa

from windfall.activity import cap, pause, put, tally
from windfall.activity.definitions import find_activity, find_stock, terms_of
from windfall.activity.domain.activity import Activity, Pause
from windfall.activity.domain.draws import MAX_DRAWS_PER_ORDER
from windfall.activity.domain.orders import Operation
from windfall.activity.domain.quota import Quota
from windfall.activity.drain import drain
from windfall.activity.draw import Draw, Drawn, draw_all
from windfall.activity.history import find_draw, page_of_draws
from windfall.activity.messages import (
    draw_response,
    pause_message,
    quota_message,
    sku_listing,
    sku_order_message,
)
from windfall.activity.order import Ordered, Wish, place, require_completed
from windfall.activity.revoke import revoke_grant
from windfall.activity.tables import activities, pauses, purchases, quotas, sku_orders
from windfall.activity.wheel import wheel
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.concurrency import shielded
from windfall.errors import InvalidArgument, NotFound, Outcome, Refusal, unwrap
from windfall.rpc import Call, Fields, Page, result_of, run_batch, timestamp
from windfall.rpc.paging import MAX_PAGE_SIZE
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.sharding import slot_of
from windfall.store.catalog import Definition, Put
from windfall.telemetry.metrics import EXCHANGES
from windfall.values import MAX_BATCH, MAX_INT64

_COMPLETED, _REFUSED, _FAILED = map(EXCHANGES.labels, ("completed", "refused", "failed"))


async def draw(app: App, call: Call, request: pb.DrawRequest) -> pb.DrawResponse:
    [outcome] = await draw_all(app, [_draw(call, Fields(request))])
    return _response(unwrap(outcome))


async def batch_draw(app: App, call: Call, request: pb.BatchDrawRequest) -> pb.BatchDrawResponse:
    async def run(draws: list[Draw]) -> list[Outcome[Drawn]]:
        if sum(each.draws for each in draws) > MAX_BATCH:
            raise InvalidArgument(field="requests", problem=f"must total at most {MAX_BATCH:,} draws")
        return await draw_all(app, draws)

    outcomes = await run_batch(request, partial(_draw, call), run)
    results = [result_of(pb.BatchDrawResponse.Result, _response, each) for each in outcomes]
    return pb.BatchDrawResponse(results=results)


async def grant_draws(app: App, call: Call, request: pb.GrantDrawsRequest) -> pb.GrantDrawsResponse:
    order, replayed = await _order(app, call, "grant", Fields(request))
    return pb.GrantDrawsResponse(
        quota=pb.Quota.FromString(order.answer),
        replayed=replayed,
        order_id=order.id,
        activity_id=order.activity_id,
    )


async def exchange(app: App, call: Call, request: pb.ExchangeRequest) -> pb.ExchangeResponse:
    try:
        order, replayed = await _order(app, call, "exchange", Fields(request))
    except BaseException as error:  # a caller that gave up has been failed too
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
    )


async def get_quota(app: App, call: Call, request: pb.GetQuotaRequest) -> pb.GetQuotaResponse:
    given = Fields(request)
    user_id = given.id("user_id")
    activity = await find_activity(app, given.id("activity_id"))
    quota = await _quota(app, user_id, activity)
    return pb.GetQuotaResponse(
        quota=quota_message(quota, activity.daily),
        day_end_time=timestamp(activity.end_of(quota.day)),
        why_shut=activity.why_shut(app.clock()) or "",
        draw_cap_left=await cap.cap_left(app, activity),
    )


async def list_quotas(app: App, call: Call, request: pb.ListQuotasRequest) -> pb.ListQuotasResponse:
    user_id, now = Fields(request).id("user_id"), app.clock()
    rows, token = await Page(request).fetch(
        app.store.of(user_id), quotas, quotas.c.user_id == user_id, order=["activity_id"]
    )
    terms = await asyncio.gather(*(find_activity(app, row.activity_id) for row in rows))
    listed = [
        pb.ActivityQuota(
            activity_id=activity.id,
            quota=quota_message(row.on(activity.day(now)), activity.daily),
            why_shut=activity.why_shut(now) or "",
        )
        for row, activity in zip(rows, terms, strict=True)
    ]
    return pb.ListQuotasResponse(quotas=listed, next_page_token=token)


async def list_sku_orders(app: App, call: Call, request: pb.ListSkuOrdersRequest) -> pb.ListSkuOrdersResponse:
    user_id = Fields(request).id("user_id")
    rows, token = await Page(request).fetch(
        app.store.of(user_id),
        sku_orders,
        sku_orders.c.user_id == user_id,
        order=["created_at", "id"],
        newest_first=True,
        slot=slot_of(user_id),
    )
    return pb.ListSkuOrdersResponse(orders=map(sku_order_message, rows), next_page_token=token)


async def revoke_draws(app: App, call: Call, request: pb.RevokeDrawsRequest) -> pb.RevokeDrawsResponse:
    given = Fields(request)
    order = await revoke_grant(app, given.id("user_id"), call.origin, given.id("grant_request_id"))
    return pb.RevokeDrawsResponse(granted=order.draws, revoked=order.revoked or 0)


async def list_prizes(app: App, call: Call, request: pb.ListPrizesRequest) -> pb.ListPrizesResponse:
    given = Fields(request)
    user_id = given.optional_id("user_id")
    activity = await find_activity(app, given.id("activity_id"))
    quota = await _quota(app, user_id, activity)
    odds = await app.peers.strategy.get_odds(strategy_id=activity.strategy_id, rule_state=quota.rule_state)
    return wheel(odds, quota, Page(request, default_size=MAX_PAGE_SIZE))


async def get_draw(app: App, call: Call, request: pb.GetDrawRequest) -> pb.GetDrawResponse:
    found = await find_draw(app, Fields(request).id("draw_id"))
    if call.user_id not in ("", found.user_id):
        raise NotFound(kind="draw", id=request.draw_id)
    return pb.GetDrawResponse(draw=found)


async def list_draws(app: App, call: Call, request: pb.ListDrawsRequest) -> pb.ListDrawsResponse:
    given = Fields(request)
    draws, token = await page_of_draws(
        app, given.id("user_id"), given.optional_id("activity_id"), Page(request)
    )
    return pb.ListDrawsResponse(draws=draws, next_page_token=token)


async def list_skus(app: App, call: Call, request: pb.ListSkusRequest) -> pb.ListSkusResponse:
    given = Fields(request)
    user_id = given.optional_id("user_id")
    skus, token = Page(request).cut((await activities.get(app.store, given.id("activity_id"))).message.skus)
    listings = await asyncio.gather(*(_listing(app, sku, user_id) for sku in skus))
    return pb.ListSkusResponse(skus=listings, next_page_token=token)


async def get_sku(app: App, call: Call, request: pb.GetSkuRequest) -> pb.GetSkuResponse:
    given = Fields(request)
    user_id, stock = given.optional_id("user_id"), await find_stock(app, given.id("sku_id"))
    for sku in (await activities.get(app.store, stock.activity_id)).message.skus:
        if sku.id == stock.sku_id:
            return pb.GetSkuResponse(listing=await _listing(app, sku, user_id), activity_id=stock.activity_id)
    raise NotFound(kind="sku", id=stock.sku_id)


async def put_activity(app: App, call: Call, request: pb.PutActivityRequest) -> pb.PutActivityResponse:
    given = Fields(request)
    activity = put.normalise(given.nested("activity"), app.settings)
    command = Put(activity, given.optional_id("etag"), request.validate_only)
    if not request.validate_only:
        await app.peers.strategy.get_current_version(strategy_id=activity.strategy_id)
    activity, etag, change = await app.store.catalog.write(put.put, command)
    if activity.HasField("draw_cap") and not request.validate_only:
        await shielded(app.singleton(cap.treasury).publish(cap.cap_key(activity.id)))
    return pb.PutActivityResponse(activity=activity, etag=etag, change=change)


async def get_activity(app: App, call: Call, request: pb.GetActivityRequest) -> pb.GetActivityResponse:
    message, etag, _ = await activities.get(app.store, Fields(request).id("activity_id"))
    activity = await find_activity(app, message.id)
    return pb.GetActivityResponse(
        activity=message,
        etag=etag,
        open_now=activity.why_shut(app.clock()) is None,
        pause=pause_message(activity.pause) if activity.pause else None,
        draw_cap_left=await cap.cap_left(app, activity),
    )


async def list_activities(
    app: App, call: Call, request: pb.ListActivitiesRequest
) -> pb.ListActivitiesResponse:
    given, now = Fields(request), app.clock()
    request.open_only |= bool(call.user_id)
    campaign, channel = given.optional_id("campaign"), given.optional_id("channel")
    where = [activities.table.c.campaign == campaign] if campaign else []
    if request.open_only:
        where.append(
            activities.table.c.id.not_in(sa.select(pauses.c.activity_id).select_from(sa.table(pauses.name)))
        )

    def wanted(row: Definition) -> bool:
        if channel and channel not in activities.read(row).message.channels:
            return False
        return not (request.open_only and terms_of(row).why_shut(now))

    rows, token = await Page(request).fetch(
        app.store.catalog, activities.table, *where, order=["id"], keep=wanted
    )
    return pb.ListActivitiesResponse(
        activities=[activities.read(row).message for row in rows], next_page_token=token
    )


async def pause_activity(app: App, call: Call, request: pb.PauseActivityRequest) -> pb.PauseActivityResponse:
    given = Fields(request)
    wanted = Pause(given.id("activity_id"), given.text("reason"), call.origin)
    in_force, changed = await app.store.catalog.write(pause.pause, wanted)
    return pb.PauseActivityResponse(pause=pause_message(in_force), changed=changed)


async def resume_activity(
    app: App, call: Call, request: pb.ResumeActivityRequest
) -> pb.ResumeActivityResponse:
    changed = await app.store.catalog.write(pause.resume, Fields(request).id("activity_id"))
    return pb.ResumeActivityResponse(changed=changed)


async def count_draws(app: App, call: Call, request: pb.CountDrawsRequest) -> pb.CountDrawsResponse:
    return pb.CountDrawsResponse(counts=await tally.count_draws(app, *_version(Fields(request))))


async def drain_version(app: App, call: Call, request: pb.DrainVersionRequest) -> pb.DrainVersionResponse:
    return pb.DrainVersionResponse(unfinished_orders=await drain(app, *_version(Fields(request))))


def _response(drawn: Drawn) -> pb.DrawResponse:
    return draw_response(*drawn)


def _version(given: Fields) -> tuple[str, int]:
    return given.id("strategy_id"), given.number("version", 1, MAX_INT64)


async def _listing(app: App, sku: pb.Sku, user_id: str) -> pb.SkuListing:
    made = await app.store.of(user_id).get(purchases, (user_id, sku.id)) if sku.purchase_limit else None
    return sku_listing(sku, await find_stock(app, sku.id), made.bought if made else 0)


def _draw(call: Call, given: Fields) -> Draw:
    activity_id, count = given.id("activity_id"), given.number("count", 1, MAX_DRAWS_PER_ORDER, default=1)
    return Draw(call.idempotency_key(given, activity_id, count), given.id("user_id"), activity_id, count)


async def _order(app: App, call: Call, operation: Operation, given: Fields) -> Ordered:
    wish = Wish.of(call.origin, given.id("request_id"), operation, given.id("user_id"), given.id("sku_id"))
    if operation == "exchange":
        await admit(app, operation, wish, lambda: app.store.of(wish.user_id).get(sku_orders, wish.key))
    ordered = await place(app, wish, critical=call.is_internal)
    require_completed(ordered.order)
    return ordered


async def _quota(app: App, user_id: str, activity: Activity) -> Quota:
    quota = await app.store.of(user_id).get(quotas, (user_id, activity.id)) or Quota(user_id, activity.id)
    return quota.on(activity.day(app.clock()))

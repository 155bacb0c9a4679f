import asyncio
from functools import partial

from windfall.activity import put
from windfall.activity.definitions import find_activity, find_stock, terms_of
from windfall.activity.domain.activity import Activity
from windfall.activity.domain.draws import MAX_DRAWS_PER_ORDER
from windfall.activity.domain.orders import Operation
from windfall.activity.domain.quota import Quota
from windfall.activity.draw import Draw, Drawn, draw_all
from windfall.activity.history import find_draw, page_of_draws
from windfall.activity.messages import draw_response, quota_message, sku_listing
from windfall.activity.order import Ordered, Wish, place, require_completed
from windfall.activity.tables import activities, quotas
from windfall.activity.wheel import wheel
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.catalog import Put
from windfall.errors import InvalidArgument, NotFound, Outcome, WindfallError, unwrap
from windfall.rpc import Call, Fields, Page, run_batch
from windfall.runtime import App
from windfall.values import MAX_BATCH
from windfall.wire import to_error_message


async def draw(app: App, call: Call, request: pb.DrawRequest) -> pb.DrawResponse:
    [outcome] = await draw_all(app, [_draw(call, Fields(request))])
    return draw_response(*unwrap(outcome))


async def batch_draw(app: App, call: Call, request: pb.BatchDrawRequest) -> pb.BatchDrawResponse:
    async def run(draws: list[Draw]) -> list[Outcome[Drawn]]:
        if sum(each.draws for each in draws) > MAX_BATCH:
            raise InvalidArgument(field="requests", problem=f"must total at most {MAX_BATCH:,} draws")
        return await draw_all(app, draws)

    results = [
        pb.BatchDrawResponse.Result(error=to_error_message(outcome))
        if isinstance(outcome, WindfallError)
        else pb.BatchDrawResponse.Result(response=draw_response(*outcome))
        for outcome in await run_batch(request, partial(_draw, call), run)
    ]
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
    order, replayed = await _order(app, call, "exchange", Fields(request))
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
    return pb.GetQuotaResponse(quota=quota_message(await _quota(app, user_id, activity)))


async def list_prizes(app: App, call: Call, request: pb.ListPrizesRequest) -> pb.ListPrizesResponse:
    given = Fields(request)
    user_id = given.optional_id("user_id")
    activity = await find_activity(app, given.id("activity_id"))
    odds = await app.peers.strategy.get_odds(strategy_id=activity.strategy_id)
    return wheel(odds, await _quota(app, user_id, activity))


async def get_draw(app: App, call: Call, request: pb.GetDrawRequest) -> pb.GetDrawResponse:
    return pb.GetDrawResponse(draw=await find_draw(app, Fields(request).id("draw_id")))


async def list_draws(app: App, call: Call, request: pb.ListDrawsRequest) -> pb.ListDrawsResponse:
    given = Fields(request)
    draws, token = await page_of_draws(
        app, given.id("user_id"), given.optional_id("activity_id"), Page(request)
    )
    return pb.ListDrawsResponse(draws=draws, next_page_token=token)


async def list_skus(app: App, call: Call, request: pb.ListSkusRequest) -> pb.ListSkusResponse:
    skus = (await activities.get(app.store, Fields(request).id("activity_id"))).message.skus
    stocks = await asyncio.gather(*(find_stock(app, sku.id) for sku in skus))
    return pb.ListSkusResponse(skus=map(sku_listing, skus, stocks))


async def get_sku(app: App, call: Call, request: pb.GetSkuRequest) -> pb.GetSkuResponse:
    stock = await find_stock(app, Fields(request).id("sku_id"))
    for sku in (await activities.get(app.store, stock.activity_id)).message.skus:
        if sku.id == stock.sku_id:
            return pb.GetSkuResponse(listing=sku_listing(sku, stock), activity_id=stock.activity_id)
    raise NotFound(kind="sku", id=stock.sku_id)


async def put_activity(app: App, call: Call, request: pb.PutActivityRequest) -> pb.PutActivityResponse:
    given = Fields(request)
    activity = put.normalise(given.nested("activity"), app.settings)
    command = Put(activity, given.optional_id("etag"), request.validate_only)
    if not request.validate_only:
        await app.peers.strategy.get_current_version(strategy_id=activity.strategy_id)
    activity, etag, change = await app.store.catalog.write(put.put, command)
    return pb.PutActivityResponse(activity=activity, etag=etag, change=change)


async def get_activity(app: App, call: Call, request: pb.GetActivityRequest) -> pb.GetActivityResponse:
    activity, etag, _ = await activities.get(app.store, Fields(request).id("activity_id"))
    open_now = terms_of(activity).why_shut(app.clock()) is None
    return pb.GetActivityResponse(activity=activity, etag=etag, open_now=open_now)


async def list_activities(
    app: App, call: Call, request: pb.ListActivitiesRequest
) -> pb.ListActivitiesResponse:
    campaign = Fields(request).optional_id("campaign")
    where = [activities.table.c.campaign == campaign] if campaign else []
    rows, token = await Page(request).fetch(app.store.catalog, activities.table, *where, order=["id"])
    return pb.ListActivitiesResponse(
        activities=[activities.read(row).message for row in rows], next_page_token=token
    )


def _draw(call: Call, given: Fields) -> Draw:
    activity_id, count = given.id("activity_id"), given.number("count", 1, MAX_DRAWS_PER_ORDER, default=1)
    return Draw(call.request(given, activity_id, count), given.id("user_id"), activity_id, count)


async def _order(app: App, call: Call, operation: Operation, given: Fields) -> Ordered:
    wish = Wish.of(call.origin, given.id("request_id"), operation, given.id("user_id"), given.id("sku_id"))
    ordered = await place(app, wish, assured=call.is_later_step)
    require_completed(ordered.order)
    return ordered


async def _quota(app: App, user_id: str, activity: Activity) -> Quota:
    quota = await app.store.of(user_id).get(quotas, (user_id, activity.id)) or Quota(user_id, activity.id)
    return quota.on(activity.day(app.clock()))

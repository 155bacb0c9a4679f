"""The reads that every feature needs: an activity, a SKU's stock and a user's quota, as committed now."""

import asyncio
from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import ActivitySpec, ActivityState, SkuSpec
from windfall.activity.domain.quota import DailySpec, Quota
from windfall.activity.domain.stock import SkuStock
from windfall.activity.sku_orders.prices import stored_prices
from windfall.activity.tables import activities, pauses, quotas, stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store.catalog import Definition
from windfall.values.sizes import cache_by_size

_STATES = {
    pb.ACTIVITY_STATE_DRAFT: ActivityState.DRAFT,
    pb.ACTIVITY_STATE_OPEN: ActivityState.OPEN,
    pb.ACTIVITY_STATE_CLOSED: ActivityState.CLOSED,
}


async def find_activity(app: App, activity_id: str) -> ActivitySpec:
    return (await _find(app, activity_id))[1]


async def find_definition(app: App, activity_id: str) -> tuple[pb.Activity, ActivitySpec]:
    """The activity as it was put, and as parsed from that same row."""
    row, activity = await _find(app, activity_id)
    return activities.read(row).message, activity


async def _find(app: App, activity_id: str) -> tuple[Definition, ActivitySpec]:
    catalog, key = app.store.catalog, (activity_id,)
    row, pause = await asyncio.gather(catalog.get(activities.table, key), catalog.get(pauses, key))
    if row is None:
        raise NotFound(kind="activity", id=activity_id)
    return row, parse_activity(row)._replace(pause=pause)


async def find_stock(app: App, sku_id: str) -> SkuStock:
    row = await app.store.catalog.get(stock, (sku_id,))
    if row is None:
        raise NotFound(kind="sku", id=sku_id)
    return row


async def find_quota(app: App, user_id: str, activity: ActivitySpec) -> Quota:
    quota = await app.store.of(user_id).get(quotas, (user_id, activity.id)) or Quota(user_id, activity.id)
    return quota.as_of(activity.day(app.clock()))


def _parse_activity(row: Definition) -> ActivitySpec:
    message = activities.read(row).message
    return ActivitySpec(
        message.id,
        message.campaign,
        message.strategy_id,
        _STATES[message.state],
        ZoneInfo(message.timezone),
        message.begin_time.ToMicroseconds() if message.HasField("begin_time") else None,
        message.end_time.ToMicroseconds() if message.HasField("end_time") else None,
        {sku.id: _parse_sku(sku) for sku in message.skus},
        DailySpec(message.free_per_day, message.daily_limit or None),
        message.draw_cap if message.HasField("draw_cap") else None,
        audience=tuple(message.segments),
        segment_odds=tuple((each.segment, each.strategy_id) for each in message.segment_odds),
    )


parse_activity = cache_by_size(_parse_activity, lambda row: len(row.body))


def _parse_sku(sku: pb.Sku) -> SkuSpec:
    limit = sku.purchase_limit or None
    return SkuSpec(
        sku.id,
        sku.draws,
        sku.per_day,
        sku.per_month,
        sku.price,
        sku.unit,
        sku.today_only,
        limit,
        stored_prices(sku.extra_prices),
        tuple(sku.segments),
    )

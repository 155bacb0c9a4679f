"""Reading activities and their SKUs, always as committed now."""

import asyncio
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import Activity, Sku, State
from windfall.activity.domain.quota import Daily
from windfall.activity.domain.stock import Stock
from windfall.activity.tables import activities, pauses, stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store.catalog import Definition

_STATES = {
    pb.ACTIVITY_STATE_DRAFT: State.DRAFT,
    pb.ACTIVITY_STATE_OPEN: State.OPEN,
    pb.ACTIVITY_STATE_CLOSED: State.CLOSED,
}


class Offer(NamedTuple):
    activity: Activity
    stock: Stock

    @property
    def sku(self) -> Sku | None:
        """None if the activity no longer lists it."""
        return self.activity.skus.get(self.stock.sku_id)


async def find_activity(app: App, activity_id: str) -> Activity:
    catalog, key = app.store.catalog, (activity_id,)
    row, pause = await asyncio.gather(catalog.get(activities.table, key), catalog.get(pauses, key))
    if row is None:
        raise NotFound(kind="activity", id=activity_id)
    return terms_of(row)._replace(pause=pause)


async def find_stock(app: App, sku_id: str) -> Stock:
    row = await app.store.catalog.get(stock, (sku_id,))
    if row is None:
        raise NotFound(kind="sku", id=sku_id)
    return row


async def find_offer(app: App, sku_id: str) -> Offer:
    row = await find_stock(app, sku_id)
    return Offer(await find_activity(app, row.activity_id), row)


@lru_cache(maxsize=1024)
def terms_of(row: Definition) -> Activity:
    message = activities.read(row).message
    return Activity(
        message.id,
        message.campaign,
        message.strategy_id,
        _STATES[message.state],
        ZoneInfo(message.timezone),
        message.begin_time.ToMicroseconds() if message.HasField("begin_time") else None,
        message.end_time.ToMicroseconds() if message.HasField("end_time") else None,
        {sku.id: _sku(sku) for sku in message.skus},
        Daily(message.free_per_day, message.daily_limit or None),
        message.draw_cap if message.HasField("draw_cap") else None,
    )


def _sku(sku: pb.Sku) -> Sku:
    limit = sku.purchase_limit or None
    return Sku(sku.id, sku.draws, sku.per_day, sku.per_month, sku.price, sku.unit, sku.today_only, limit)

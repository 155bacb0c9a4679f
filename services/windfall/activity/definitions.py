"""Reading activities and their SKUs, always as committed now."""

from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import Activity, Sku, State
from windfall.activity.domain.stock import Stock
from windfall.activity.tables import activities, stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.catalog import Definition
from windfall.errors import NotFound
from windfall.runtime import App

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
    row = await app.store.catalog.get(activities.table, (activity_id,))
    if row is None:
        raise NotFound(kind="activity", id=activity_id)
    return _parse(row)


async def find_stock(app: App, sku_id: str) -> Stock:
    row = await app.store.catalog.get(stock, (sku_id,))
    if row is None:
        raise NotFound(kind="sku", id=sku_id)
    return row


async def find_offer(app: App, sku_id: str) -> Offer:
    row = await find_stock(app, sku_id)
    return Offer(await find_activity(app, row.activity_id), row)


def terms_of(message: pb.Activity) -> Activity:
    return Activity(
        message.id,
        message.campaign,
        message.strategy_id,
        _STATES[message.state],
        ZoneInfo(message.timezone),
        message.begin_time.ToMicroseconds() if message.HasField("begin_time") else None,
        message.end_time.ToMicroseconds() if message.HasField("end_time") else None,
        {s.id: Sku(s.id, s.draws, s.per_day, s.per_month, s.price, s.unit) for s in message.skus},
    )


@lru_cache(maxsize=1024)
def _parse(row: Definition) -> Activity:
    return terms_of(activities.read(row).message)

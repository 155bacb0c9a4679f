"""Reading an item, its award and its stock, as committed now."""

import asyncio
from typing import NamedTuple
from zoneinfo import ZoneInfo

from windfall.activity.domain.items import ItemSpec
from windfall.activity.domain.stock import SkuStock, item_key
from windfall.activity.sku_orders.prices import stored_prices
from windfall.activity.tables import item_awards, items, stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import NotFound
from windfall.raffle.published import without_display
from windfall.raffle.releases import RELEASE_JSON, parse_release
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.values.periods import CapPeriod
from windfall.values.sizes import cache_by_size

LIMIT_FIELDS = {
    CapPeriod.EVER: "purchase_limit",
    CapPeriod.MONTH: "monthly_limit",
    CapPeriod.WEEK: "weekly_limit",
    CapPeriod.DAY: "daily_limit",
}


class ItemAwardCopy(NamedTuple):
    """Readers share `whole`, so copy it before you change it."""

    whole: Award
    owed: bytes  # what an order keeps of it


class Offer(NamedTuple):
    item: ItemSpec
    award: ItemAwardCopy
    stock: SkuStock


async def find_offer(app: App, item_id: str) -> Offer:
    return await with_shared_stock(app, await read_stored_offer(app, item_id))


async def with_shared_stock(app: App, offer: Offer) -> Offer:
    if not offer.item.stock_id:
        return offer
    return offer._replace(stock=await _read_shared_stock(app, offer.stock.sku_id, offer.item.stock_id))


async def _read_shared_stock(app: App, key: str, stock_id: str) -> SkuStock:
    """The strategy service keeps it. It comes in the form of the item's own stock, whose key this is."""
    found = await app.peers.strategy.get_stock(stock_id=stock_id)
    fields = Fields(found.stock)
    release = parse_release(fields.nested("release"), "UTC") if fields.has("release") else None
    return SkuStock(key, "", found.stock.total, found.taken, RELEASE_JSON.dump_json(release).decode())


async def read_stored_offer(app: App, item_id: str) -> Offer:
    catalog, key = app.store.catalog, (item_id,)
    row, award, left = await asyncio.gather(
        catalog.get(items.table, key), catalog.get(item_awards, key), catalog.get(stock, (item_key(item_id),))
    )
    if row is None or award is None or left is None:
        raise NotFound(kind="item", id=item_id)
    return Offer(parse_item(row.body), _parse_award(award.body), left)


def _item_in(body: bytes) -> ItemSpec:
    item = pb.Item.FromString(body)
    stored = Fields(item)
    return ItemSpec(
        item.id,
        item.campaign,
        stored_prices(item.prices),
        is_open=item.state == pb.ITEM_STATE_OPEN,
        begins=stored.time("begin_time"),
        ends=stored.time("end_time"),
        limits={period: getattr(item, name) for period, name in LIMIT_FIELDS.items() if stored.has(name)},
        zone=ZoneInfo(item.timezone),
        audience=tuple(item.segments),
        stock_id=item.stock_id,
    )


def _award_in(body: bytes) -> ItemAwardCopy:
    award = Award.FromString(body)
    return ItemAwardCopy(award, without_display(award).SerializeToString())


parse_item, _parse_award = cache_by_size(_item_in, len), cache_by_size(_award_in, len)

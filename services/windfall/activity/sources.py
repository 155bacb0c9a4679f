"""For a user's history: the draws, the items and the tickets that they paid for."""

from functools import partial

import sqlalchemy as sa

from windfall.activity.domain.lottery import is_ticket_key, ticket_key
from windfall.activity.domain.stock import is_item_key
from windfall.activity.tables import activities, item_awards, items, lotteries, sku_orders
from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.api.award.v1.award_pb2 import Award
from windfall.runtime import App
from windfall.runtime.sources import Source, SourceDetail, SourceDetails
from windfall.sharding import slot_of
from windfall.store import View


async def describe_sources(app: App, user_id: str, sources: list[Source]) -> SourceDetails:
    orders = await app.store.of(user_id).read(partial(_read_orders, user_id, {each.id for each in sources}))
    titles = await _item_titles(app, {sku_id for sku_id, _ in orders.values() if is_item_key(sku_id)})
    titles |= await _sku_titles(app, {each for each in orders.values() if each[1]})
    lottery_ids = {sku_id.strip() for sku_id, _ in orders.values() if is_ticket_key(sku_id)}
    named = await lotteries.read_each(app.store, lottery_ids, lambda lottery: lottery.title)
    titles |= {ticket_key(id): title for id, title in named.items()}
    return {each: SourceDetail(titles.get(orders[each.id][0], "")) for each in sources if each.id in orders}


def _read_orders(user_id: str, order_ids: set[str], view: View) -> dict[str, tuple[str, str]]:
    """Each order's SKU and activity. No index has an order's id, so SQL passes over the user's orders."""
    [part] = view.parts(sku_orders, slot_of(user_id))
    query = sa.select(part.c.id, part.c.sku_id, part.c.activity_id)
    rows = view.connection.execute(query.where(part.c.user_id == user_id, part.c.id.in_(order_ids)))
    return {id: (sku_id, activity_id) for id, sku_id, activity_id in rows}


async def _item_titles(app: App, keys: set[str]) -> dict[str, str]:
    """An item with no title has its award's."""
    titles = await items.read_each(app.store, map(str.strip, keys), lambda item: item.title)
    for item_id in [id for id, title in titles.items() if not title]:
        if copy := await app.store.catalog.get(item_awards, (item_id,)):
            titles[item_id] = Award.FromString(copy.body).title
    return {key: titles.get(key.strip(), "") for key in keys}


async def _sku_titles(app: App, skus: set[tuple[str, str]]) -> dict[str, str]:
    """A SKU that has no title, or has been withdrawn, has its activity's."""

    def titles_in(activity: Activity) -> dict[str, str]:
        named = {sku.id: sku.title for sku in activity.skus}
        return {id: named.get(id) or activity.title for id, owner in skus if owner == activity.id}

    found = await activities.read_each(app.store, (activity_id for _, activity_id in skus), titles_in)
    return {id: title for titles in found.values() for id, title in titles.items()}

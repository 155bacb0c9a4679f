"""Reading past draws, which are stored inside their orders."""

from itertools import islice

import sqlalchemy as sa

from windfall.activity.domain.draws import parse_draw_id
from windfall.activity.draws.messages import draw_record_messages
from windfall.activity.tables import draw_orders
from windfall.api.activity.v1.activity_pb2 import DrawRecord
from windfall.errors import NotFound
from windfall.rpc import Page
from windfall.runtime import App
from windfall.sharding import slot_of


async def find_draw(app: App, draw_id: str) -> DrawRecord:
    if address := parse_draw_id(draw_id):
        slot, order_id, index = address
        orders = await app.store.at(slot).read(
            lambda view: view.select(draw_orders, draw_orders.c.id == order_id, slot=slot)
        )
        if orders and index < orders[0].draws:
            return draw_record_messages(orders[0])[index]
    raise NotFound(kind="draw", id=draw_id)


async def page_of_draws(app: App, user_id: str, activity_id: str, page: Page) -> tuple[list[DrawRecord], str]:
    """A page may end inside an order, so its token names a draw and not a row."""
    activity, number = draw_orders.c.activity_id, draw_orders.c.first_number
    where = [draw_orders.c.user_id == user_id]
    if activity_id:
        where.append(activity == activity_id)
    if after := page.after(str, int):
        last_activity, last_number = after
        where.append(sa.or_(activity < last_activity, (activity == last_activity) & (number < last_number)))
    orders = await app.store.of(user_id).read(
        lambda view: view.select(
            draw_orders,
            *where,
            slot=slot_of(user_id),
            order_by=[activity.desc(), number.desc()],
            limit=page.size + 1,
        )
    )
    newest_first = (record for order in orders for record in reversed(draw_record_messages(order)))
    unseen = (record for record in newest_first if not after or _position(record) < after)
    records = list(islice(unseen, page.size + 1))
    if len(records) <= page.size:
        return records, ""
    return records[:-1], page.token(_position(records[-2]))


def _position(record: DrawRecord) -> list[object]:
    return [record.activity_id, record.result.draw_number]

"""The events of finished orders: as they finish, and again from the records."""

from collections.abc import Iterator

from google.protobuf.message import Message

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.messages import rolls_of
from windfall.activity.tables import draw_orders, sku_orders
from windfall.api.activity.v1.events_pb2 import DrawFinished, SkuIssued
from windfall.api.strategy.v1.strategy_pb2 import RollResponse
from windfall.rpc import timestamp
from windfall.store import View
from windfall.values import Micros


def draws_finished(order: DrawOrder, rolled: RollResponse) -> Iterator[DrawFinished]:
    draw_time = timestamp(order.created_at)
    for place, roll in enumerate(rolled.rolls):
        yield DrawFinished(
            draw_id=order.draw_id(place),
            user_id=order.user_id,
            activity_id=order.activity_id,
            campaign=order.campaign,
            draw_number=order.first_number + place,
            prize_id=roll.prize_id,
            award=roll.award,
            unit=roll.unit,
            amount=roll.amount,
            draw_time=draw_time,
            strategy_id=order.strategy_id,
            strategy_version=order.version,
        )


def sku_issued(order: SkuOrder, now: Micros | None) -> SkuIssued:
    return SkuIssued(
        order_id=order.id,
        user_id=order.user_id,
        activity_id=order.activity_id,
        campaign=order.campaign,
        sku_id=order.sku_id,
        draws=order.draws,
        price=order.price,
        unit=order.unit,
        origin=order.origin,
        request_id=order.request_id,
        issue_time=timestamp(now),
        only_on_day=order.day if order.today_only else "",
        order_time=timestamp(order.created_at),
    )


def past_events(view: View) -> Iterator[Message]:
    for order in view.scan(draw_orders, draw_orders.c.state == "finished"):
        yield from draws_finished(order, rolls_of(order))
    for sale in view.scan(sku_orders, sku_orders.c.state == "completed"):
        yield sku_issued(sale, None)

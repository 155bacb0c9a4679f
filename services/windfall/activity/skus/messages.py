"""SKU orders as protos."""

from windfall.activity.domain.refunds import Refund
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.sku_orders.prices import price_messages
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.activity.v1.events_pb2 import OrderRefunded, SkuIssued
from windfall.api.errors.v1.errors_pb2 import Error
from windfall.rpc import timestamp
from windfall.values import Micros

_BOUGHT_FIELDS = {"exchange": "sku_id", "redeem": "item_id", "enter": "lottery_id"}


def sku_order_message(order: SkuOrder) -> pb.SkuOrder:
    return pb.SkuOrder(
        id=order.id,
        sku_id=order.sku_id,
        activity_id=order.activity_id,
        draws=order.draws,
        price=order.price,
        unit=order.unit,
        refunded=order.refunded + sum(each.amount for each in order.prices_of(order.revoked or 0)[:1]),
        extra_prices=price_messages(order.prices[1:]),
        revoked_draws=order.revoked or 0,
        origin=order.origin,
        request_id=order.request_id,
        state=pb.SkuOrderState.Value(f"SKU_ORDER_STATE_{order.state.upper()}"),
        failure=Error.FromString(order.answer) if order.state in ("cancelling", "cancelled") else None,
        create_time=timestamp(order.created_at),
    )


def sku_issued_event(order: SkuOrder, now: Micros) -> SkuIssued:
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
        extra_prices=price_messages(order.prices[1:]),
        only_on_day=order.day if order.today_only else "",
        order_time=timestamp(order.created_at),
    )


def order_refunded_event(refund: Refund) -> OrderRefunded:
    event = OrderRefunded(
        order_id=refund.order_id,
        user_id=refund.user_id,
        campaign=refund.campaign,
        activity_id=refund.activity_id,
        draw_id=refund.win_id,
        count=refund.draws,
        amounts=price_messages(refund.amounts),
        refund_time=timestamp(refund.created_at),
    )
    setattr(event, _BOUGHT_FIELDS[refund.operation], refund.sku_id.strip())
    return event

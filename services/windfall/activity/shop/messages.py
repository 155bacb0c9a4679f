"""Redemptions as protos."""

from windfall.activity.domain.items import amount_of
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.sku_orders.prices import price_messages
from windfall.activity.skus.messages import sku_order_message
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.activity.v1.events_pb2 import ItemRedeemed
from windfall.api.award.v1.award_pb2 import Award
from windfall.rpc import timestamp


def award_of(order: SkuOrder) -> Award:
    return Award.FromString(order.award or b"")


def item_redeemed_events(order: SkuOrder) -> list[ItemRedeemed]:
    award = award_of(order)
    return [
        ItemRedeemed(
            draw_id=win_id,
            order_id=order.id,
            user_id=order.user_id,
            item_id=order.sku_id.strip(),
            campaign=order.campaign,
            award=award,
            unit=award.credit.unit,
            amount=amount_of(win_id, award.credit.min, award.credit.max),
            prices=price_messages(order.prices_of(1)),
            redeem_time=timestamp(order.created_at),
        )
        for win_id in order.win_ids
    ]


def redemption_message(order: SkuOrder) -> pb.Redemption:
    as_order = sku_order_message(order)
    return pb.Redemption(
        id=order.id,
        item_id=order.sku_id.strip(),
        award_id=award_of(order).id,
        campaign=order.campaign,
        quantity=order.quantity,
        prices=price_messages(order.prices),
        state=as_order.state,
        failure=as_order.failure if as_order.HasField("failure") else None,
        draw_ids=order.win_ids if order.state == "completed" else (),
        returned_quantity=order.revoked or 0,
        origin=order.origin,
        request_id=order.request_id,
        create_time=as_order.create_time,
    )

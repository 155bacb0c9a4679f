"""Rows as the API shows them."""

from windfall.activity.domain.activity import Pause
from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.domain.quota import Daily, Quota
from windfall.activity.domain.stock import Stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.award.v1 import award_pb2
from windfall.api.errors.v1.errors_pb2 import Error
from windfall.api.strategy.v1.strategy_pb2 import Roll, RollResponse
from windfall.rpc import timestamp

_KINDS: dict[str | None, award_pb2.AwardKind.ValueType] = {
    terms.name: award_pb2.AwardKind.Value(f"AWARD_KIND_{terms.name.upper()}")
    for terms in award_pb2.Award.DESCRIPTOR.oneofs_by_name["terms"].fields
}


def quota_message(quota: Quota, daily: Daily) -> pb.Quota:
    left = quota.left(daily)
    return pb.Quota(
        total_left=left.total,
        day_left=left.now,
        month_left=left.month,
        free_left=left.free,
        today_only_left=left.today_only,
        lasting_left=left.lasting,
        total_granted=quota.granted,
        total_used=quota.used,
        day_cap=quota.day_cap,
        day_used=quota.day_used,
        month_cap=quota.month_cap,
        month_used=quota.month_used,
        day=quota.day,
        daily_limit=daily.limit,
    )


def sku_listing(sku: pb.Sku, stock: Stock, bought: int) -> pb.SkuListing:
    may_buy = max(sku.purchase_limit - bought, 0) if sku.purchase_limit else None
    return pb.SkuListing(sku=sku, stock_taken=stock.taken, stock_left=stock.left, purchases_left=may_buy)


def sku_order_message(order: SkuOrder) -> pb.SkuOrder:
    as_they_are = (
        "id",
        "sku_id",
        "activity_id",
        "draws",
        "price",
        "unit",
        "refunded",
        "origin",
        "request_id",
    )
    return pb.SkuOrder(
        **{name: getattr(order, name) for name in as_they_are},
        state=pb.SkuOrderState.Value(f"SKU_ORDER_STATE_{order.state.upper()}"),
        failure=Error.FromString(order.answer) if order.state in ("cancelling", "cancelled") else None,
        create_time=timestamp(order.created_at),
    )


def pause_message(pause: Pause) -> pb.Pause:
    return pb.Pause(reason=pause.reason, origin=pause.origin, pause_time=timestamp(pause.created_at))


def rolls_of(order: DrawOrder) -> RollResponse:
    return RollResponse.FromString(order.results)


def draw_response(order: DrawOrder, replayed: bool) -> pb.DrawResponse:
    results = [_result(order, place, roll) for place, roll in enumerate(rolls_of(order).rolls)]
    return pb.DrawResponse(results=results, replayed=replayed)


def draw_records(order: DrawOrder) -> list[pb.DrawRecord]:
    records = [
        pb.DrawRecord(
            result=pb.DrawResult(draw_id=order.draw_id(place), draw_number=order.first_number + place),
            finished=order.state == "finished",
            user_id=order.user_id,
            activity_id=order.activity_id,
            origin=order.origin,
            request_id=order.request_id,
            strategy_id=order.strategy_id,
            strategy_version=order.version,
            day=order.day,
            draw_time=timestamp(order.created_at),
        )
        for place in range(order.draws)
    ]
    for place, roll in enumerate(rolls_of(order).rolls):
        records[place].result.CopyFrom(_result(order, place, roll))
        records[place].decision.CopyFrom(roll.decision)
    return records


def _result(order: DrawOrder, place: int, roll: Roll) -> pb.DrawResult:
    award = roll.award
    return pb.DrawResult(
        draw_id=order.draw_id(place),
        draw_number=order.first_number + place,
        prize_id=roll.prize_id,
        award_id=award.id,
        kind=_KINDS[award.WhichOneof("terms")],
        title=award.title,
        unit=roll.unit,
        amount=roll.amount,
    )

"""For `windfall repair` and `reindex`: activity's past events, and the effects of those that it consumes."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.draws.messages import draw_finished_events, results_of
from windfall.activity.events import parse_reward
from windfall.activity.lottery.messages import lottery_entered_event, lottery_won_event
from windfall.activity.shop.messages import item_redeemed_events
from windfall.activity.skus.messages import order_refunded_event, sku_issued_event
from windfall.activity.tables import draw_orders, lottery_runs, lottery_winners, refunds, sku_orders
from windfall.api.rebate.v1.events_pb2 import SkuRewarded
from windfall.rpc import Fields
from windfall.runtime import PastEvent
from windfall.settings import Settings
from windfall.store import Store, View


def past_events(view: View) -> Iterator[PastEvent]:
    """An order records only when it was placed, so that stands for when it was finished."""
    for draw_order in view.scan(draw_orders, draw_orders.c.state == "finished"):
        for event in draw_finished_events(draw_order, results_of(draw_order)):
            yield PastEvent(draw_order.user_id, event, draw_order.created_at)
    for order in view.scan(sku_orders, sku_orders.c.state == "completed"):
        yield from (PastEvent(order.user_id, each, order.created_at) for each in _events_of(order))
    for refund in view.scan(refunds):
        yield PastEvent(refund.user_id, order_refunded_event(refund), refund.created_at)
    for run in view.select(lottery_runs):
        for winner in view.select(lottery_winners, lottery_winners.c.lottery_id == run.lottery_id):
            yield PastEvent(winner.user_id, lottery_won_event(view, winner), winner.created_at)


def _events_of(order: SkuOrder) -> Sequence[Message]:
    if order.operation == "redeem":
        return item_redeemed_events(order)
    if order.operation == "enter":
        return [lottery_entered_event(order)]
    return [sku_issued_event(order, order.created_at)]


async def are_applied(settings: Settings, store: Store, events: list[SkuRewarded]) -> list[bool]:
    """An order in any state will do: a refusal is final, and the recovery worker finishes the rest."""
    keys = [parse_reward(Fields(event)).order_key for event in events]
    return [order is not None for order in await store.get_all(sku_orders, keys)]

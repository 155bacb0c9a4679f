"""An activity's limits over time, and the draws and exchanges that the audit recounts against them."""

from collections.abc import Iterator
from datetime import date
from itertools import product

from windfall.activity.audit import DRAW_CAPS
from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.domain.stock import item_key
from windfall.activity.draws.messages import results_of
from windfall.activity.shop.catalog import parse_item
from windfall.activity.tables import activities, draw_orders, items, sku_orders
from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.audit import Check, row_name
from windfall.audit.limits import LONGEST_CALL, Limit, LimitName, Use, limits_over_time
from windfall.audit.shared import BUDGETS
from windfall.store import View
from windfall.values.periods import CapPeriod

DAILY_LIMITS = Check("daily-limits", "on every day, a user's draws were within the daily limit")
FREE_DRAWS = Check("free-draws", "on every day, a user made no more free draws than the activity gave")
PURCHASE_LIMITS = Check("purchase-limits", "what a user bought of a SKU or an item was within its limits")
SEGMENT_ODDS = Check("segment-odds", "a draw had the odds of its segment, in an activity that was for it")


def limits(view: View) -> Iterator[Limit]:
    yield from limits_over_time(view, activities.versions, _limits_in)
    yield from limits_over_time(view, items.versions, _item_limits_in)


def _item_limits_in(body: bytes) -> dict[LimitName, int]:
    item = parse_item(body)
    return {
        (PURCHASE_LIMITS, (item_key(item.id), period.value)): limit for period, limit in item.limits.items()
    }


def _limits_in(body: bytes) -> dict[LimitName, int]:
    activity = Activity.FromString(body)
    found: dict[LimitName, int] = {(FREE_DRAWS, (activity.id,)): activity.free_per_day}
    if activity.HasField("draw_cap"):
        found[DRAW_CAPS, (activity.id,)] = activity.draw_cap
    if activity.daily_limit:
        found[DAILY_LIMITS, (activity.id,)] = activity.daily_limit
    found |= {(SEGMENT_ODDS, (activity.id, *pair)): 0 for pair in _wrong_odds(activity)}
    for sku in activity.skus:
        if sku.purchase_limit:
            found[PURCHASE_LIMITS, (sku.id,)] = sku.purchase_limit
    return found


def _wrong_odds(activity: Activity) -> set[tuple[str, str]]:
    """The pairs of a segment and a strategy that no draw may have."""
    right = dict.fromkeys(activity.segments or [""], activity.strategy_id)
    right |= {each.segment: each.strategy_id for each in activity.segment_odds}
    return set(product({"", *right}, {activity.strategy_id, *right.values()})) - set(right.items())


def limit_uses(view: View) -> Iterator[Use]:
    for order in view.scan(draw_orders):
        yield from _draw_uses(order, row_name(draw_orders, order))
    for each in view.scan(
        sku_orders, sku_orders.c.operation == "exchange", sku_orders.c.state == "completed"
    ):
        name, row = (PURCHASE_LIMITS, (each.sku_id,)), row_name(sku_orders, each)
        times = each.created_at - LONGEST_CALL, each.created_at
        yield Use(name, (each.user_id,), each.id, row, 1, *times, always_counts=True)
    for each in view.scan(sku_orders, sku_orders.c.operation == "redeem", sku_orders.c.state == "completed"):
        yield from _item_uses(each, row_name(sku_orders, each))


def _item_uses(order: SkuOrder, row: str) -> Iterator[Use]:
    kept, times = order.quantity - (order.revoked or 0), (order.created_at - LONGEST_CALL, order.created_at)
    for period in CapPeriod:
        name, within = (
            (PURCHASE_LIMITS, (order.sku_id, period.value)),
            (order.user_id, period.span(date.fromisoformat(order.day))),
        )
        yield Use(name, within, order.id, row, kept, *times, always_counts=True)


def _draw_uses(order: DrawOrder, row: str) -> Iterator[Use]:
    activity = (order.activity_id,)
    times = order.began_at or order.created_at - LONGEST_CALL, order.created_at
    yield Use((DRAW_CAPS, activity), (), order.id, row, order.draws, *times, always_counts=order.capped)
    yield Use((SEGMENT_ODDS, (*activity, order.segment, order.strategy_id)), (), order.id, row, 1, *times)
    for check, draws in ((DAILY_LIMITS, order.draws), (FREE_DRAWS, order.free)):
        day = order.user_id, order.day
        yield Use(
            (check, activity),
            day,
            order.id,
            row,
            draws,
            *times,
            always_counts=True,
            number=order.first_number,
        )
    # Every prize counts, whether or not it was charged. The strategy service adds when those were charged.
    for index, roll in enumerate(results_of(order).rolls if order.campaign else ()):
        yield Use((BUDGETS, (order.campaign, roll.unit)), (), order.draw_id(index), row, roll.amount, *times)

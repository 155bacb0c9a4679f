"""Refunding draws that were bought and not used, alone or when their campaign ends."""

from collections.abc import Iterable
from typing import NamedTuple

from windfall.activity.domain.quota import Quota
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.values import Micros


class Refund(NamedTuple):
    """The draws that were taken back from one exchange, and the credit that is owed for them."""

    user_id: str
    order_id: str
    activity_id: str
    campaign: str
    sku_id: str
    draws: int
    unit: str
    amount: int
    created_at: Micros
    tried_at: Micros | None  # None once the credit has been given back


class Ending(NamedTuple):
    """The latest request to end a campaign."""

    campaign: str
    actor: str
    reason: str
    refund_draws: bool
    all_closed: bool  # its rains and rebates too
    created_at: Micros
    tried_at: Micros | None  # None once it is finished


def unused_draws(order: SkuOrder, others: Iterable[SkuOrder], quota: Quota) -> int:
    """How many of a completed order's draws can still be made. `quota` is as of today.

    The quota doesn't know which order a draw came from. Draws count as used in the order in which they were
    got, so those that are left belong to the newest orders.
    """
    if order.revoked is not None or (order.today_only and order.day != quota.day):
        return 0
    left = quota.today_granted - quota.today_used if order.today_only else quota.granted - quota.lasting_used
    newer = sum(
        each.draws - (each.revoked or 0)
        for each in others
        if each.state == "completed"
        and each.today_only == order.today_only
        and (not each.today_only or each.day == quota.day)
        and (each.created_at, each.id) > (order.created_at, order.id)
    )
    return max(0, min(order.draws, left - newer))

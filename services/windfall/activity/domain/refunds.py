"""Refunding draws that were bought and not used, alone or when their campaign ends, and items."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from windfall.activity.domain.lottery import is_ticket_key
from windfall.activity.domain.quota import Quota
from windfall.activity.domain.sku_orders import SkuOperation, SkuOrder
from windfall.activity.domain.stock import is_item_key
from windfall.values import Micros
from windfall.values.lists import from_text, to_text
from windfall.values.prices import Price
from windfall.values.win_ids import redeemed_win_id


class Refund(NamedTuple):
    """The draws taken back from an exchange, a redemption's unit or an entry's tickets, and what is owed."""

    user_id: str
    order_id: str
    number: int  # which of a redemption's units; 0 for an exchange
    activity_id: str
    campaign: str
    sku_id: str
    draws: int
    unit: str
    amount: int
    created_at: Micros
    tried_at: Micros | None  # None once the credit has been given back
    extra_amounts: str | None
    limited: bool  # a unit has to go back to stock too
    stock_id: str = ""  # or to this shared stock

    @classmethod
    def of(cls, order: SkuOrder, number: int, count: int, now: Micros) -> Self:
        (unit, amount), *extras = order.prices_of(count)
        names = order.user_id, order.id, number, order.activity_id, order.campaign, order.sku_id
        limited = order.limited and order.operation == "redeem"
        return cls(*names, count, unit, amount, now, now, to_text(extras), limited, order.stock_id)

    @property
    def amounts(self) -> list[Price]:
        return [Price(self.unit, self.amount), *from_text(Price, self.extra_amounts)]

    @property
    def operation(self) -> SkuOperation:
        """Of its order."""
        return "enter" if is_ticket_key(self.sku_id) else "redeem" if self.win_id else "exchange"

    @property
    def win_id(self) -> str:
        """Empty for an exchange."""
        return redeemed_win_id(self.order_id, self.number) if is_item_key(self.sku_id) else ""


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

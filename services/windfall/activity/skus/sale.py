"""Whether a SKU can be sold now. Exchange obeys this answer, and ListSkus shows it beforehand."""

import asyncio
from typing import NamedTuple

from windfall.activity.availability import odds_of_next_draw
from windfall.activity.domain.activity import ActivitySpec, SkuSpec
from windfall.activity.draws.cap import cap_left
from windfall.activity.lookups import find_quota
from windfall.errors import LimitExceeded, QuotaExhausted, SkuNotForSale, SkuSoldOut
from windfall.runtime import App
from windfall.values import Micros
from windfall.values.segments import require_segment


class DrawSupply(NamedTuple):
    """What is left in an activity for a user to use new draws on."""

    has_prizes: bool = True
    under_cap: int | None = None  # what draw_cap leaves, less the draws that the user has yet to make
    today: int | None = None  # the same for daily_limit, and the draws that expire today


async def read_supply(app: App, activity: ActivitySpec, user_id: str) -> DrawSupply:
    if activity.why_shut(app.clock()):
        return DrawSupply()  # nothing is sold anyway
    quota, draws_left = await asyncio.gather(find_quota(app, user_id, activity), cap_left(app, activity))
    odds = await odds_of_next_draw(app, activity, quota, draws_left, omit_prizes=True)
    held = quota.left(activity.daily)
    return DrawSupply(
        has_prizes=not odds.nothing_left,
        under_cap=_less(draws_left, held.today_only + held.lasting),
        today=_less(held.daily_limit, held.free + held.today_only),
    )


def _less(limit: int | None, held: int) -> int | None:
    return None if limit is None else max(limit - held, 0)


def require_for_sale(
    activity: ActivitySpec, sku: SkuSpec, supply: DrawSupply, *, sold_out: bool, bought: int, now: Micros
) -> None:
    activity.require_open(now)
    if activity.user_segments is not None:
        require_segment("sku", sku.id, sku.audience, activity.user_segments)
    if not sku.price:
        raise SkuNotForSale(sku_id=sku.id)
    if sold_out:
        raise SkuSoldOut(sku_id=sku.id)
    if sku.purchase_limit and bought >= sku.purchase_limit:
        raise LimitExceeded(what=f"purchases of {sku.id!r}", limit=sku.purchase_limit)
    limits = {"draw_cap": supply.under_cap, "daily_limit": supply.today if sku.today_only else None}
    for limit, left in limits.items():
        if left is not None and left < sku.draws:
            raise QuotaExhausted(limit=limit, left=left, needed=sku.draws)
    if not supply.has_prizes:
        message = f"SKU {sku.id!r} is no longer sold, because no prize can be won any more"
        raise SkuSoldOut(message, sku_id=sku.id, why="no_prize_left")

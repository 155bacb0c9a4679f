"""An activity's cap on the draws of all users together. Each user database holds an allowance of it."""

import asyncio

from windfall.activity.domain.activity import ActivitySpec
from windfall.activity.tables import allowances, draw_caps
from windfall.allowances import (
    Allowance,
    AllowancePool,
    AllowanceUpdate,
    LocalAllowance,
    Refiller,
    update_allowances,
)
from windfall.errors import QuotaExhausted
from windfall.runtime import App
from windfall.store import Key


def cap_key(activity_id: str) -> Key:
    return activity_id, "draws"


def take_from_cap(caps: LocalAllowance, activity_id: str, count: int) -> None:
    key = cap_key(activity_id)
    if not caps.affords(key, count):
        raise QuotaExhausted(limit="draw_cap", left=caps.get(key).most, needed=count)
    caps.spend(key, count)


async def cap_left(app: App, activity: ActivitySpec) -> int | None:
    if activity.draw_cap is None:
        return None
    held = await asyncio.gather(*(shard.get(allowances, cap_key(activity.id)) for shard in app.store.shards))
    return max(activity.draw_cap - sum(each.spent for each in held if each), 0)


def cap_pool(app: App) -> AllowancePool:
    shards = {shard.position: shard for shard in app.store.shards}

    async def update_holder(holder: str, update: AllowanceUpdate) -> Allowance:
        return await shards[holder].write(update_allowances, (allowances, update), critical=True)

    return AllowancePool(draw_caps, app.store.catalog, list(shards), update_holder)


def cap_refiller(app: App) -> Refiller:
    return Refiller(app.singleton(cap_pool).refill)

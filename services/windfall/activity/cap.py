"""The cap on draws by all users together. Each user database draws from a slice of it."""

import asyncio

from windfall.activity.domain.activity import Activity
from windfall.activity.tables import draw_caps, slices
from windfall.allowances import Allowance, AllowancePool, AllowanceUpdate, LocalAllowance, Refiller, adjust
from windfall.errors import QuotaExhausted
from windfall.runtime import App
from windfall.store import Key


def cap_key(activity_id: str) -> Key:
    return activity_id, "draws"


def take_from_cap(purse: LocalAllowance, activity_id: str, count: int) -> None:
    key = cap_key(activity_id)
    if not purse.affords(key, count):
        raise QuotaExhausted(limit="draw_cap", left=purse.slice(key).most, needed=count)
    purse.spend(key, count)


async def cap_left(app: App, activity: Activity) -> int | None:
    if activity.draw_cap is None:
        return None
    held = await asyncio.gather(*(shard.get(slices, cap_key(activity.id)) for shard in app.store.shards))
    return max(activity.draw_cap - sum(each.spent for each in held if each), 0)


def treasury(app: App) -> AllowancePool:
    shards = {shard.position: shard for shard in app.store.shards}

    async def tell(holder: str, terms: AllowanceUpdate) -> Allowance:
        return await shards[holder].write(adjust, (slices, terms), critical=True)

    return AllowancePool(draw_caps, app.store.catalog, list(shards), tell)


def refills(app: App) -> Refiller:
    return Refiller(app.singleton(treasury).refill)

"""SKUs that rebates owe. Each is a GrantDraws under the key that the rebate service uses in its call."""

import asyncio
from collections.abc import Sequence

from windfall.activity.order import Wish, place
from windfall.api.rebate.v1.events_pb2 import SkuRewarded
from windfall.events import Subscription
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.values import origin_of

REBATE_ORIGIN = origin_of("rebate")
REWARD_PREFIX = "rebate:"


async def grant_rewards(app: App, events: list[SkuRewarded]) -> Sequence[object]:
    """A grant that is turned down, as when its SKU is sold out, has had its answer: it is no dead letter."""
    wishes = [
        Wish.of(REBATE_ORIGIN, REWARD_PREFIX + e.id("reward_id"), "grant", e.id("user_id"), e.id("sku_id"))
        for e in map(Fields, events)
    ]
    return await asyncio.gather(*(place(app, wish, critical=True) for wish in wishes))


SUBSCRIPTIONS = (Subscription(SkuRewarded, grant_rewards),)

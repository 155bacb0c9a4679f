"""The events that activity consumes: SKUs that a rebate has rewarded.

Each becomes a grant with the idempotency key of the rebate service's own GrantDraws call, so the event and
the call grant once between them.
"""

import asyncio
from collections.abc import Sequence

from windfall.activity.skus.ordering import place_order
from windfall.activity.skus.steps import SkuOrderCommand
from windfall.api.rebate.v1.events_pb2 import SkuRewarded
from windfall.events import Subscription
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.values import origin_of

REBATE_ORIGIN = origin_of("rebate")
REWARD_PREFIX = "rebate:"


async def grant_rewards(app: App, events: list[SkuRewarded]) -> Sequence[object]:
    """A grant that is refused, as when its SKU is sold out, is recorded as such. It is not a dead letter."""
    commands = [parse_reward(Fields(event)) for event in events]
    return await asyncio.gather(*(place_order(app, command, critical=True) for command in commands))


def parse_reward(fields: Fields) -> SkuOrderCommand:
    request_id = REWARD_PREFIX + fields.id("reward_id")
    return SkuOrderCommand.of(REBATE_ORIGIN, request_id, "grant", fields.id("user_id"), fields.id("sku_id"))


SUBSCRIPTIONS = (Subscription(SkuRewarded, grant_rewards),)

"""Delivers a reward by calling credit or activity, and records the result.

Each reward is also sent as an event, with the same idempotency key. Whichever arrives first takes effect,
and every later call gets the same result. Requests and recovery workers may therefore race.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple, TypeVar

from windfall.api.credit.v1.credit_pb2 import Source
from windfall.api.rebate.v1.events_pb2 import RewardSettled
from windfall.concurrency import shielded
from windfall.errors import LimitExceeded, NotFound, Outcome, SkuSoldOut, WindfallError
from windfall.rebate.domain.orders import Reward, RewardState
from windfall.rebate.domain.reversals import Takeback
from windfall.rebate.rewards.messages import reward_message
from windfall.rebate.tables import rewards
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.store import Tx, metric_label
from windfall.wire import to_error_message

log = logging.getLogger(__name__)

# Well inside a client's default deadline: a stalled peer must not fail a check-in that has been recorded.
REPLY_WAIT_SECONDS = 3
# The reward's event will be refused too: activity stores its refusals, and a lifetime total never falls.
FINAL_REFUSALS = (SkuSoldOut, NotFound, LimitExceeded)


Row = TypeVar("Row", Reward, Takeback)


class DeliveryResult(NamedTuple):
    reward: Reward
    failure: bytes = b""


async def run_before_reply(
    app: App, step: Callable[[App, Row], Coroutine[Any, Any, Row]], rows: list[Row]
) -> list[Row]:
    """Runs the step on each row. One that takes too long goes on, and its row is returned unchanged."""

    async def run_with_timeout(row: Row) -> Row:
        try:
            async with asyncio.timeout(REPLY_WAIT_SECONDS):
                return await shielded(step(app, row))
        except TimeoutError:
            return row

    if all(row.tried_at is None for row in rows):
        return rows
    return await asyncio.gather(*map(run_with_timeout, rows))


async def deliver_reward(app: App, reward: Reward) -> Reward:
    """An unknown outcome leaves the reward pending, for the recovery worker."""
    if reward.state != RewardState.PENDING:
        return reward
    try:
        result = await _request_grant(app, reward)
        return await app.store.of(reward.user_id).write(record_deliveries, result, critical=True)
    except WindfallError as error:
        log.warning("reward %s stays pending: %s", reward.id, error)
        return reward


async def _request_grant(app: App, reward: Reward) -> DeliveryResult:
    request_id, user_id = reward.request_id, reward.user_id
    try:
        if reward.sku_id:
            await app.peers.activity.grant_draws(request_id=request_id, user_id=user_id, sku_id=reward.sku_id)
        else:
            await app.peers.credit.grant(
                request_id=request_id,
                user_id=user_id,
                unit=reward.unit,
                amount=reward.amount,
                campaign=reward.campaign,
                source=Source(kind="rebate", id=reward.id),
                expire_time=timestamp(reward.expires_at or None),
            )
    except FINAL_REFUSALS as refusal:
        return DeliveryResult(reward, to_error_message(refusal).SerializeToString())
    return DeliveryResult(reward)


@metric_label("settle")
def record_deliveries(tx: Tx, results: list[DeliveryResult]) -> list[Outcome[Reward]]:
    tx.lock(rewards, (rewards.key_of(each.reward) for each in results))
    return tx.each(results, _record_delivery)


def _record_delivery(tx: Tx, result: DeliveryResult) -> Reward:
    reward = tx.one(rewards, rewards.key_of(result.reward))
    if reward.state != RewardState.PENDING:
        return reward
    reward = tx.put(rewards, reward.mark_settled(result.failure))
    event = RewardSettled(order_id=reward.order_id, user_id=reward.user_id, reward=reward_message(reward))
    tx.emit(reward.user_id, event)
    return reward

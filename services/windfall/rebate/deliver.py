"""Delivers rewards by call, and writes down the answer.

Each reward has also left as an event, under the same key. Whichever comes first has the effect, and every
call gets that one answer, so callers and completers may race.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple, TypeVar

from windfall.api.credit.v1.credit_pb2 import Source
from windfall.api.rebate.v1.events_pb2 import RewardSettled
from windfall.concurrency import shielded
from windfall.errors import LimitExceeded, NotFound, Outcome, SkuSoldOut, WindfallError
from windfall.rebate.domain.orders import Reward, State
from windfall.rebate.domain.reversals import Takeback
from windfall.rebate.messages import reward_message
from windfall.rebate.tables import rewards
from windfall.runtime import App
from windfall.store import Tx
from windfall.wire import to_error_message

log = logging.getLogger(__name__)

# Well inside a client's default deadline: a stalled peer must not fail a check-in that has been recorded.
REPLY_WAIT_SECONDS = 3
# The event will be refused too: activity remembers its refusals, and a lifetime total never falls.
FINAL_REFUSALS = (SkuSoldOut, NotFound, LimitExceeded)


Row = TypeVar("Row", Reward, Takeback)


class Answer(NamedTuple):
    reward: Reward
    failure: bytes = b""


async def for_reply(
    app: App, step: Callable[[App, Row], Coroutine[Any, Any, Row]], rows: list[Row]
) -> list[Row]:
    """The rows as they stand once the step is done, or when the reply can wait no longer."""

    async def briefly(row: Row) -> Row:
        try:
            async with asyncio.timeout(REPLY_WAIT_SECONDS):
                return await shielded(step(app, row))
        except TimeoutError:
            return row

    if all(row.tried_at is None for row in rows):
        return rows
    return await asyncio.gather(*map(briefly, rows))


async def deliver(app: App, reward: Reward) -> Reward:
    """An unknown outcome leaves the reward pending, for the completer."""
    if reward.state != State.PENDING:
        return reward
    try:
        return await app.store.of(reward.user_id).write(settle, await _ask(app, reward), critical=True)
    except WindfallError as error:
        log.warning("reward %s stays pending: %s", reward.id, error)
        return reward


async def _ask(app: App, reward: Reward) -> Answer:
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
            )
    except FINAL_REFUSALS as refusal:
        return Answer(reward, to_error_message(refusal).SerializeToString())
    return Answer(reward)


def settle(tx: Tx, answers: list[Answer]) -> list[Outcome[Reward]]:
    tx.lock(rewards, (rewards.key_of(each.reward) for each in answers))
    return tx.each(answers, _settle)


def _settle(tx: Tx, answer: Answer) -> Reward:
    reward = tx.one(rewards, rewards.key_of(answer.reward))
    if reward.state != State.PENDING:
        return reward
    reward = tx.put(rewards, reward.settled(answer.failure))
    news = RewardSettled(order_id=reward.order_id, user_id=reward.user_id, reward=reward_message(reward))
    tx.emit(reward.user_id, news)
    return reward

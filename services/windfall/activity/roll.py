"""Asking the strategy service what draws have won, many orders to a call."""

import logging
from itertools import accumulate
from typing import NamedTuple

from windfall.activity.domain.draws import MAX_DRAWS_PER_ORDER, DrawOrder
from windfall.activity.messages import rolls_of
from windfall.activity.settle import Rolled
from windfall.activity.tables import draw_orders
from windfall.api.strategy.v1.strategy_pb2 import BatchRollResponse, RollRequest
from windfall.concurrency import scatter
from windfall.errors import Internal, Outcome, SeedRevealed, Transient
from windfall.runtime import App
from windfall.wire import from_error_message

log = logging.getLogger(__name__)

DRAWS_PER_CALL = 10_000 - MAX_DRAWS_PER_ORDER  # BatchRoll's limit, less an order that straddles two calls


class Run(NamedTuple):
    order: DrawOrder
    rule_state: bytes


async def roll(app: App, runs: list[Run]) -> list[Outcome[Rolled]]:
    async def call(_: int, some: list[tuple[Run, int]]) -> list[Outcome[Rolled]]:
        reply = await app.peers.strategy.batch_roll(requests=[_request(*run) for run, _ in some])
        answered = zip(some, reply.results, strict=True)
        return [await _outcome(app, run.order, result) for (run, _), result in answered]

    counted = list(zip(runs, accumulate(run.order.draws for run in runs), strict=True))
    return await scatter(counted, lambda each: each[1] // DRAWS_PER_CALL, call)


def _request(order: DrawOrder, rule_state: bytes) -> RollRequest:
    return RollRequest(
        strategy_id=order.strategy_id,
        version=order.version,
        activity_id=order.activity_id,
        user_id=order.user_id,
        draw_ids=map(order.draw_id, range(order.draws)),
        first_draw_number=order.first_number,
        earlier_draws_today=order.earlier_today,
        rule_state=rule_state,
        budget_campaign=order.campaign if order.budgeted else "",
    )


async def _outcome(app: App, order: DrawOrder, result: BatchRollResponse.Result) -> Outcome[Rolled]:
    if result.HasField("response"):
        return Rolled(order, result.response)
    error = from_error_message(result.error)
    if isinstance(error, Transient):
        return error
    if isinstance(error, SeedRevealed):  # a reveal waits for every order, so someone else finished this one
        stored = await app.store.of(order.user_id).get(draw_orders, draw_orders.key_of(order))
        if stored and stored.state == "finished":
            return Rolled(order, rolls_of(stored))
    # The quota is spent and the order stands, so the caller must not take this for a refusal.
    log.error("draw order %s can't be rolled: %s", order.id, error)
    return Internal()

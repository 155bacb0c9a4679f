"""The steps of the draw saga, in the order that they run. Each takes a batch."""

import asyncio
import logging
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from windfall.activity.domain.activity import ActivitySpec
from windfall.activity.domain.draws import (
    MAX_DRAWS_PER_ORDER,
    DrawOrder,
    DrawTally,
    VersionFence,
    make_order_id,
)
from windfall.activity.domain.quota import Quota
from windfall.activity.draws.cap import cap_key, take_from_cap
from windfall.activity.draws.messages import draw_finished_events, results_of, roll_request
from windfall.activity.lookups import find_activity
from windfall.activity.tables import allowances, draw_orders, fences, quotas, tallies
from windfall.allowances import LocalAllowance
from windfall.api.strategy.v1.strategy_pb2 import BatchRollResponse, Roll, RollResponse
from windfall.concurrency import scatter
from windfall.errors import Internal, Outcome, SeedRevealed, Transient, Unavailable, WindfallError
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.wire import from_error_message

log = logging.getLogger(__name__)

DRAWS_PER_CALL = 10_000 - MAX_DRAWS_PER_ORDER  # BatchRoll's limit, less an order that straddles two calls
TALLY_STRIPES = 16  # a transaction adds to one stripe's rows, so that replicas seldom wait for each other


class DrawOrderCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    activity_id: str
    draws: int

    @property
    def order_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.idempotency_key.id


class DrawOrderSpec(NamedTuple):
    """The activity and the strategy version that a new order is made under."""

    activity: ActivitySpec
    version: int
    budgeted: bool


class DrawOrderResult(NamedTuple):
    order: DrawOrder
    replayed: bool
    rule_state: bytes | None = None  # to roll from; known only if this is the user's next order to roll


# Step 1: record the order.


async def read_specs(app: App, activity_ids: list[str]) -> list[Outcome[DrawOrderSpec]]:
    """Callers share a read that starts after they arrive, so each sees every Put made before its call."""

    async def read(activity_id: str) -> Outcome[DrawOrderSpec]:
        try:
            activity = await find_activity(app, activity_id)
            current = await app.peers.strategy.get_current_version(
                strategy_id=activity.strategy_id, campaign=activity.campaign
            )
        except WindfallError as error:
            return error
        return DrawOrderSpec(activity, current.version, current.budgeted)

    distinct = list(set(activity_ids))
    specs = dict(zip(distinct, await asyncio.gather(*map(read, distinct)), strict=True))
    return [specs[activity_id] for activity_id in activity_ids]


@metric_label("record")
def record_orders(
    tx: Tx, batch: list[tuple[DrawOrderCommand, Outcome[DrawOrderSpec]]]
) -> list[Outcome[DrawOrderResult]]:
    activities = [spec.activity for _, spec in batch if isinstance(spec, DrawOrderSpec)]
    fence_keys = {(activity.strategy_id,) for activity in activities}
    tx.lock(fences, fence_keys, shared=True)  # DrainVersion can't raise a fence until this commits
    tx.lock_or_insert(fences, [VersionFence(*key) for key in fence_keys if tx.get(fences, key) is None])
    tx.lock(quotas, [(command.user_id, command.activity_id) for command, _ in batch])
    caps = LocalAllowance(
        tx, allowances, [cap_key(each.id) for each in activities if each.draw_cap is not None]
    )
    tx.load(draw_orders, [command.order_key for command, _ in batch])
    return tx.each(batch, lambda tx, pair: _record_order(tx, caps, *pair))


def _record_order(
    tx: Tx, caps: LocalAllowance, command: DrawOrderCommand, spec: Outcome[DrawOrderSpec]
) -> Outcome[DrawOrderResult]:
    idempotency_key, user_id, activity_id, count = command
    stored_quota = tx.get(quotas, (user_id, activity_id))
    quota = stored_quota or Quota(user_id, activity_id)
    if order := previous_result(tx, draw_orders, command.order_key, idempotency_key):
        return DrawOrderResult(order, replayed=True, rule_state=quota.rule_state_before(order.first_number))
    if isinstance(spec, WindfallError):  # only now, because a retry is replayed even if the read failed
        return spec

    activity, version, budgeted = spec
    activity.require_open(tx.now)
    if version <= tx.one(fences, (activity.strategy_id,)).version:
        return Unavailable("the odds have just changed; send the same request again")
    quota = quota.as_of(activity.day(tx.now))
    quota_after, taken = quota.take(count, activity.daily)
    (tx.put if stored_quota else tx.add)(quotas, quota_after)  # a first free draw has no row to lock
    if capped := activity.draw_cap is not None:
        take_from_cap(caps, activity_id, count)
    order = DrawOrder(
        user_id,
        *idempotency_key,
        id=make_order_id(slot_of(user_id), tx.new_id()),
        activity_id=activity_id,
        campaign=activity.campaign,
        strategy_id=activity.strategy_id,
        version=version,
        first_number=quota.used + 1,
        draws=count,
        free=taken.free,
        today_only=taken.today_only,
        capped=capped,
        budgeted=budgeted,
        day=quota.day,
        earlier_today=quota.day_used,
        created_at=tx.now,
        tried_at=tx.now,
    )
    tx.add(draw_orders, order)
    return DrawOrderResult(order, replayed=False, rule_state=quota.rule_state_before(order.first_number))


# Step 2: roll.


async def roll_orders(
    app: App, batch: list[tuple[DrawOrder, bytes]]
) -> list[Outcome[tuple[DrawOrder, RollResponse]]]:
    """Ask the strategy service what each order has won from its rule state, in as few calls as will do."""
    draws_so_far = list(accumulate(order.draws for order, _ in batch))

    async def call(_: int, indexes: list[int]) -> list[Outcome[tuple[DrawOrder, RollResponse]]]:
        some = [batch[index] for index in indexes]
        reply = await app.peers.strategy.batch_roll(requests=[roll_request(*pair) for pair in some])
        answered = zip(some, reply.results, strict=True)
        return [await _parse_roll(app, order, result) for (order, _), result in answered]

    return await scatter(range(len(batch)), lambda index: draws_so_far[index] // DRAWS_PER_CALL, call)


async def _parse_roll(
    app: App, order: DrawOrder, result: BatchRollResponse.Result
) -> Outcome[tuple[DrawOrder, RollResponse]]:
    if result.HasField("response"):
        return order, result.response
    error = from_error_message(result.error)
    if isinstance(error, Transient):
        return error
    if isinstance(error, SeedRevealed):  # a reveal waits for every order, so someone else finished this one
        stored = await app.store.of(order.user_id).get(draw_orders, draw_orders.key_of(order))
        if stored and stored.state == "finished":
            return order, results_of(stored)
    # The quota is spent and the order stands, so the caller must not take this for a refusal.
    log.error("draw order %s can't be rolled: %s", order.id, error)
    return Internal()


# Step 3: record the results.


@metric_label("settle")
def record_results(tx: Tx, batch: list[tuple[DrawOrder, RollResponse]]) -> list[Outcome[DrawOrder]]:
    tx.lock(quotas, [order.quota_key for order, _ in batch])
    counts: Counter[Key] = Counter()
    finished = tx.each(batch, lambda tx, pair: _record_order_results(tx, counts, *pair))
    stripe = tx.random.randrange(TALLY_STRIPES)
    tx.increase(tallies, [DrawTally._make((*key, stripe, draws)) for key, draws in counts.items()])
    return finished


def _record_order_results(tx: Tx, counts: Counter[Key], order: DrawOrder, results: RollResponse) -> DrawOrder:
    quota = tx.one(quotas, order.quota_key)
    if quota.settled_through >= order.last_number:  # someone else was first, and their results stand
        return tx.one(draw_orders, draw_orders.key_of(order))
    assert quota.settled_through + 1 == order.first_number
    assert len(results.rolls) == order.draws

    tx.put(quotas, quota._replace(settled_through=order.last_number, rule_state=results.rule_state))
    for event, roll in zip(draw_finished_events(order, results), results.rolls, strict=True):
        tx.emit(order.user_id, event)
        counts[tally_key(order, roll)] += 1
    return tx.put(draw_orders, order.mark_finished(results.SerializeToString()))


def tally_key(order: DrawOrder, roll: Roll) -> Key:
    """The tally that counts this roll, less its stripe."""
    decision = roll.decision
    return order.strategy_id, order.version, decision.picker, decision.candidate_prize_id, roll.prize_id

"""Taking a user's quota and recording their order. Most orders get their results in the same transaction."""

from collections import Counter
from typing import NamedTuple

from windfall.activity.domain.draws import DrawOrder, VersionFence, make_order_id
from windfall.activity.domain.quota import Quota
from windfall.activity.draws.cap import cap_key, take_from_cap
from windfall.activity.draws.results import add_to_tallies, finish_order
from windfall.activity.draws.rolls import roll_without_stock
from windfall.activity.draws.specs import DrawOrderSpec
from windfall.activity.tables import allowances, draw_orders, fences, frozen_users, quotas
from windfall.allowances import LocalAllowance
from windfall.errors import Outcome, Unavailable, WindfallError
from windfall.sharding import slot_of
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.values.segments import NO_SEGMENTS


class DrawOrderCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    activity_id: str
    draws: int
    segments: frozenset[str] = NO_SEGMENTS

    @property
    def order_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.idempotency_key.id


class DrawOrderResult(NamedTuple):
    order: DrawOrder
    replayed: bool
    rule_state: bytes | None = None  # to roll from; known only if this is the user's one unfinished order


@metric_label("record")
def record_orders(
    tx: Tx, batch: list[tuple[DrawOrderCommand, Outcome[DrawOrderSpec]]]
) -> list[Outcome[DrawOrderResult]]:
    activities = [spec.activity for _, spec in batch if isinstance(spec, DrawOrderSpec)]
    fence_keys = {(activity.strategy_id,) for activity in activities}
    with tx.in_one_statement():
        tx.lock(fences, fence_keys, shared=True)  # DrainVersion can't raise a fence until this commits
        tx.lock(quotas, [(command.user_id, command.activity_id) for command, _ in batch])
    tx.lock_or_insert(fences, [VersionFence(*key) for key in fence_keys if tx.get(fences, key) is None])
    caps = LocalAllowance(
        tx, allowances, [cap_key(each.id) for each in activities if each.draw_cap is not None]
    )
    with tx.in_one_statement():
        tx.load(draw_orders, [command.order_key for command, _ in batch])
        frozen_users.load(tx, (command.user_id for command, _ in batch))
    counts: Counter[Key] = Counter()
    outcomes = tx.each(batch, lambda tx, pair: _record_order(tx, caps, counts, *pair))
    add_to_tallies(tx, counts)
    return [each if isinstance(each, WindfallError) else _with_rule_state(tx, each) for each in outcomes]


def _with_rule_state(tx: Tx, result: DrawOrderResult) -> DrawOrderResult:
    order, quota = result.order, tx.get(quotas, result.order.quota_key)
    if quota is None:  # another replica has recorded this first draw since the quota was looked for
        return result
    if order.last_number < quota.used:  # it may have to be rolled together with the next
        return result
    return DrawOrderResult(order, result.replayed, quota.rule_state_before(order.first_number))


def _record_order(
    tx: Tx,
    caps: LocalAllowance,
    counts: Counter[Key],
    command: DrawOrderCommand,
    spec: Outcome[DrawOrderSpec],
) -> Outcome[DrawOrderResult]:
    idempotency_key, user_id, activity_id, count, _ = command
    stored_quota = tx.get(quotas, (user_id, activity_id))
    quota = stored_quota or Quota(user_id, activity_id)
    if order := previous_result(tx, draw_orders, command.order_key, idempotency_key):
        return DrawOrderResult(order, replayed=True)
    if isinstance(spec, WindfallError):  # only now, because a retry is replayed even if the read failed
        return spec

    activity, version, budgeted, revision, began_at, *_ = spec
    activity.require_open(tx.now)
    frozen_users.refuse_if_frozen(tx, user_id)
    if version <= tx.one(fences, (activity.strategy_id,)).version:
        return Unavailable("the odds have just changed; send the same request again")
    quota = quota.as_of(activity.day(tx.now))
    quota_after, taken = quota.take(count, activity.daily)
    (tx.put if stored_quota else tx.add)(quotas, quota_after)  # a first free draw has no row to lock
    if capped := activity.draw_cap is not None:
        take_from_cap(caps, activity_id, count, revision)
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
        began_at=began_at,
        segment=activity.segment,
    )
    tx.add(draw_orders, order)
    if results := roll_without_stock(spec, order, quota.rule_state_before(order.first_number)):
        order = finish_order(tx, counts, order, results, results.SerializeToString())
    return DrawOrderResult(order, replayed=False)

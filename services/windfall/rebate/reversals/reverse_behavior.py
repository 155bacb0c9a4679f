"""ReverseBehavior: records the reversal, and a takeback for each reward that it reduces."""

from datetime import date
from typing import NamedTuple

from windfall.errors import Outcome
from windfall.rebate.domain.orders import OrderKey, RebateOrder, RebateUser, Reward
from windfall.rebate.domain.reversals import Reversal, ReversalTotal, Takeback, usage_freed
from windfall.rebate.tables import (
    orders,
    rebate_users,
    reversal_totals,
    reversals,
    rewards,
    takebacks,
    usages,
)
from windfall.rebate.tasks.steps import reduce_steps
from windfall.sharding import slot_of
from windfall.store import IdempotencyKey, Tx, metric_label, previous_result
from windfall.values import MAX_AMOUNT

MAX_ORIGINS_NAMED = 10


class ReverseCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    report_id: str
    amount: int | None


class ReverseResult(NamedTuple):
    reversal: Reversal
    takebacks: list[Takeback]
    replayed: bool
    reported_by: list[str]


@metric_label("reverse")
def record_reversals(tx: Tx, commands: list[ReverseCommand]) -> list[Outcome[ReverseResult]]:
    tx.lock_or_insert(rebate_users, (RebateUser(each.user_id) for each in commands))
    return tx.each(commands, _record_reversal)


def _record_reversal(tx: Tx, command: ReverseCommand) -> ReverseResult:
    idempotency_key, user_id, report_id, amount = command
    if previous := previous_result(
        tx, reversals, (user_id, idempotency_key.origin, idempotency_key.id), idempotency_key
    ):
        owed = [tx.one(takebacks, (user_id, previous.id, place)) for place in range(previous.takebacks)]
        return ReverseResult(previous, owed, True, [] if previous.order_id else _other_origins(tx, command))
    order = tx.get(orders, OrderKey(user_id, "report", idempotency_key.origin, report_id))
    key = user_id, idempotency_key.origin, report_id
    before = tx.get(reversal_totals, key) or ReversalTotal(*key)
    total = tx.put(reversal_totals, before.add_reversal(amount, order.amount if order else None))
    reversal_id, owed = tx.new_id(), []
    if order:
        remaining = before.remaining_amount(order.amount), total.remaining_amount(order.amount)
        owed = _take_back_order(tx, reversal_id, order, *remaining)
    reversal = Reversal(user_id, *idempotency_key, reversal_id, order.id if order else "", len(owed), tx.now)
    return ReverseResult(
        tx.add(reversals, reversal), owed, False, [] if order else _other_origins(tx, command)
    )


def _other_origins(tx: Tx, command: ReverseCommand) -> list[str]:
    order = orders.c
    same_id = (
        order.user_id == command.user_id,
        order.operation == "report",
        order.reference == command.report_id,
    )
    found = tx.select(
        orders, *same_id, slot=slot_of(command.user_id), order_by=[order.scope], limit=MAX_ORIGINS_NAMED
    )
    return [each.origin for each in found if each.origin != command.idempotency_key.origin]


def _take_back_order(
    tx: Tx, reversal_id: str, order: RebateOrder, before: int | None, after: int | None
) -> list[Takeback]:
    """`before` and `after` are what remains of its amount."""
    undone = reduce_steps(tx, order, after)
    tx.lock(rewards, [*order.reward_keys, *(key for task in undone for key in task.reward_keys)])
    own = [reward for key in order.reward_keys if not (reward := tx.one(rewards, key)).for_task]
    _restore_caps(tx, own, order.day, before, after)
    dues = [(reward, reward.amount - reward.reversed - reward.amount_kept(after)) for reward in own]
    for task in undone:  # its rewards may be on another order
        earned = [tx.one(rewards, key) for key in task.reward_keys]
        _restore_caps(tx, earned, task.day, MAX_AMOUNT, None)
        dues += [(reward, reward.amount - reward.reversed) for reward in earned]
    owed = [(reward, due) for reward, due in dues if reward.is_owed and due > 0]
    return [_add_takeback(tx, reversal_id, place, *each) for place, each in enumerate(owed)]


def _restore_caps(tx: Tx, earned: list[Reward], day: str, before: int | None, after: int | None) -> None:
    for freed in usage_freed(earned, date.fromisoformat(day), before, after):
        usage = tx.one(usages, usages.key_of(freed))
        tx.put(usages, usage._replace(used=usage.used - freed.used))


def _add_takeback(tx: Tx, reversal_id: str, place: int, reward: Reward, due: int) -> Takeback:
    tx.put(rewards, reward._replace(reversed=reward.reversed + due))
    source = (
        reward.order_id,
        reward.place,
        reward.campaign,
        reward.sku_id,
        "" if reward.award else reward.unit,
    )
    return tx.add(takebacks, Takeback(reward.user_id, reversal_id, place, *source, due, tx.now, tx.now))

"""ReportBehavior: records one order for each idempotency key, less anything that is already reversed."""

from datetime import tzinfo
from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import InvalidArgument, Outcome
from windfall.rebate.domain.days import day_of
from windfall.rebate.domain.orders import OrderKey, RebateUser
from windfall.rebate.domain.reversals import ReversalTotal
from windfall.rebate.domain.rules import Behavior, RebateRule
from windfall.rebate.rewards.limits import load_limits
from windfall.rebate.rewards.orders import OrderResult, load_rewards, record_order, replay_order
from windfall.rebate.tables import orders, rebate_users, reversal_totals
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.values import HOUR, Micros

# This allows for a caller's clock that runs fast, but catches local time that is sent as UTC.
MAX_CLOCK_SKEW = HOUR


class ReportCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    behavior: str
    amount: int
    occurred_at: Micros | None
    zone: tzinfo
    rules: list[RebateRule]
    seed: int

    @property
    def order_key(self) -> OrderKey:
        return OrderKey(self.user_id, "report", self.idempotency_key.origin, self.idempotency_key.id)

    @property
    def reversal_total_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.idempotency_key.id

    def behavior_time(self, tx: Tx) -> Micros:
        return tx.now if self.occurred_at is None else self.occurred_at


@metric_label("report")
def record_reports(tx: Tx, commands: list[ReportCommand]) -> list[Outcome[OrderResult]]:
    tx.lock_or_insert(rebate_users, (RebateUser(each.user_id) for each in commands))
    tx.load(orders, (each.order_key for each in commands))
    load_rewards(tx, (tx.get(orders, each.order_key) for each in commands))
    tx.load(reversal_totals, (each.reversal_total_key for each in commands))
    budgets = load_limits(
        tx, [(each.user_id, each.rules, day_of(each.behavior_time(tx), each.zone)) for each in commands]
    )
    return tx.each(commands, partial(_record_report, budgets))


def _record_report(budgets: LocalAllowance, tx: Tx, command: ReportCommand) -> OrderResult:
    if order := previous_result(tx, orders, command.order_key, command.idempotency_key):
        return replay_order(tx, order)
    occurred_at = command.behavior_time(tx)
    if occurred_at > tx.now + MAX_CLOCK_SKEW:
        raise InvalidArgument(field="occurred_at", problem="is more than an hour from now")
    reversals = tx.get(reversal_totals, command.reversal_total_key) or ReversalTotal(
        *command.reversal_total_key
    )
    return record_order(
        tx,
        budgets,
        tx.one(rebate_users, (command.user_id,)).next_order(tx.now),
        command.order_key,
        Behavior(command.behavior, command.amount, occurred_at, seed=command.seed),
        command.rules,
        origin=command.idempotency_key.origin,
        day=day_of(occurred_at, command.zone),
        digest=command.idempotency_key.digest,
        remaining_amount=reversals.remaining_amount(command.amount),
    )

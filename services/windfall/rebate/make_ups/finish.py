"""The last step of a make-up: record the day's check-in if it was paid for, or else free the day."""

from datetime import tzinfo
from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import Outcome
from windfall.rebate.domain.attendance import NewCheckIn
from windfall.rebate.domain.days import ONE_DAY, day_of, days_from
from windfall.rebate.domain.make_ups import MakeUp
from windfall.rebate.domain.rules import Behavior, RebateRule
from windfall.rebate.rewards.check_in import check_in_key, read_attendance
from windfall.rebate.rewards.limits import load_limits
from windfall.rebate.rewards.orders import record_order
from windfall.rebate.tables import day_claims, make_ups, orders, rebate_users, usages
from windfall.store import Tx, metric_label


class CompleteCommand(NamedTuple):
    make_up: MakeUp
    zone: tzinfo
    rules: list[RebateRule]
    seed: int


@metric_label("complete_make_up")
def complete_make_ups(tx: Tx, commands: list[CompleteCommand]) -> list[Outcome[MakeUp]]:
    _lock(tx, [each.make_up for each in commands])
    budgets = load_limits(
        tx, [(each.make_up.user_id, each.rules, each.make_up.missed_day) for each in commands]
    )
    return tx.each(commands, partial(_complete, budgets))


def _complete(budgets: LocalAllowance, tx: Tx, command: CompleteCommand) -> MakeUp:
    make_up = tx.one(make_ups, make_ups.key_of(command.make_up))
    if make_up.state != "recorded":
        return make_up
    day, key_of = make_up.missed_day, partial(check_in_key, make_up.user_id, make_up.behavior)
    user = tx.one(rebate_users, (make_up.user_id,)).next_order(tx.now)
    first, today = min(day - ONE_DAY, day.replace(day=1)), day_of(user.updated_at, command.zone)
    before = read_attendance(tx, map(key_of, days_from(first, today)))
    if day not in before.days:  # it could be only if the suite's time zone has changed since the claim
        check_in = NewCheckIn.on(day, make_up.occurred_at, before)
        behavior = Behavior(make_up.behavior, 0, make_up.occurred_at, check_in, command.zone, command.seed)
        record_order(
            tx,
            budgets,
            user,
            key_of(day),
            behavior,
            command.rules,
            origin=make_up.origin,
            day=day,
            make_up_id=make_up.id,
        )
        for later in check_in.after.since(day + ONE_DAY):
            if later != before.days[later.day]:
                tx.put(orders, tx.one(orders, key_of(later.day))._replace(streak_days=later.streak))
    return _finish(tx, make_up._replace(state="completed"))


@metric_label("refuse_make_up")
def refuse_make_ups(tx: Tx, refusals: list[tuple[MakeUp, bytes]]) -> list[MakeUp]:
    _lock(tx, [make_up for make_up, _ in refusals])
    return [_refuse(tx, tx.one(make_ups, make_ups.key_of(make_up)), failure) for make_up, failure in refusals]


def _refuse(tx: Tx, make_up: MakeUp, failure: bytes) -> MakeUp:
    if make_up.state != "recorded":
        return make_up
    usage = tx.one(usages, make_up.usage_key)
    tx.put(usages, usage._replace(used=usage.used - 1))
    tx.delete(day_claims, make_up.claim_key)
    return _finish(tx, make_up._replace(state="refused", failure=failure))


def _lock(tx: Tx, found: list[MakeUp]) -> None:
    tx.lock(rebate_users, ((each.user_id,) for each in found))
    tx.lock(make_ups, map(make_ups.key_of, found))  # the recovery worker marks them without their users


def _finish(tx: Tx, make_up: MakeUp) -> MakeUp:
    return tx.put(make_ups, make_up._replace(tried_at=None, updated_at=tx.now))

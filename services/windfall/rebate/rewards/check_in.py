"""CheckIn: records one order for each user, behaviour and day, and counts the streak."""

from datetime import date, timedelta, tzinfo
from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import Outcome, WrongDay
from windfall.rebate.domain.days import day_of, extend_streak
from windfall.rebate.domain.orders import OrderKey, RebateOrder, RebateUser
from windfall.rebate.domain.rules import Behavior, RebateRule
from windfall.rebate.rewards.limits import load_limits
from windfall.rebate.rewards.orders import OrderResult, load_rewards, record_order, replay_order
from windfall.rebate.tables import frozen_users, orders, rebate_users
from windfall.sharding import slot_of
from windfall.store import Tx, View, metric_label

_ONE_DAY = timedelta(days=1)


class CheckInCommand(NamedTuple):
    origin: str
    user_id: str
    behavior: str
    expected_day: date | None
    zone: tzinfo
    rules: list[RebateRule]

    def order_key(self, day: date) -> OrderKey:
        return OrderKey(self.user_id, "check_in", self.behavior, day.isoformat())


@metric_label("check_in")
def record_check_ins(tx: Tx, commands: list[CheckInCommand]) -> list[Outcome[OrderResult]]:
    tx.lock_or_insert(rebate_users, (RebateUser(each.user_id) for each in commands))
    todays_keys = [each.order_key(day_of(tx.now, each.zone)) for each in commands]
    yesterdays_keys = [each.order_key(day_of(tx.now, each.zone) - _ONE_DAY) for each in commands]
    with tx.in_one_statement():
        tx.load(orders, todays_keys + yesterdays_keys)
        frozen_users.load(tx, (each.user_id for each in commands))
    load_rewards(tx, (tx.get(orders, key) for key in todays_keys))
    budgets = load_limits(tx, [(each.user_id, each.rules, day_of(tx.now, each.zone)) for each in commands])
    return tx.each(commands, partial(_record_check_in, budgets))


def _record_check_in(budgets: LocalAllowance, tx: Tx, command: CheckInCommand) -> OrderResult:
    user = tx.one(rebate_users, (command.user_id,)).next_order(tx.now)
    today = day_of(user.updated_at, command.zone)
    day = command.expected_day or today
    if order := tx.get(orders, command.order_key(day)):
        return replay_order(tx, order)
    frozen_users.refuse_if_frozen(tx, command.user_id)
    if day != today:
        raise WrongDay(expected=day, today=today)

    yesterdays = tx.get(orders, command.order_key(today - _ONE_DAY))
    streak = extend_streak(yesterdays.streak if yesterdays else None, today)
    behavior = Behavior(command.behavior, amount=0, occurred_at=user.updated_at, streak=streak.length)
    return record_order(
        tx, budgets, user, command.order_key(today), behavior, command.rules, origin=command.origin, day=today
    )


def latest_check_in(view: View, user_id: str, behavior: str) -> RebateOrder | None:
    where = orders.c.user_id == user_id, orders.c.operation == "check_in", orders.c.scope == behavior
    found = view.select(orders, *where, slot=slot_of(user_id), order_by=[orders.c.reference.desc()], limit=1)
    return found[0] if found else None

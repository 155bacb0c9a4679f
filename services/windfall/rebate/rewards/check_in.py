"""CheckIn: records one order for each user, behaviour and day, and counts the streak."""

from collections.abc import Iterable
from datetime import date, tzinfo
from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import Outcome, WrongDay
from windfall.rebate.domain.attendance import Attendance, NewCheckIn
from windfall.rebate.domain.days import ONE_DAY, current_length, day_of, days_from
from windfall.rebate.domain.orders import OrderKey, RebateOrder, RebateUser
from windfall.rebate.domain.rules import Behavior, RebateRule
from windfall.rebate.rewards.limits import load_limits
from windfall.rebate.rewards.orders import OrderResult, load_rewards, record_order, replay_order
from windfall.rebate.tables import frozen_users, orders, rebate_users
from windfall.sharding import slot_of
from windfall.store import Tx, View, metric_label


class CheckInCommand(NamedTuple):
    origin: str
    user_id: str
    behavior: str
    expected_day: date | None
    zone: tzinfo
    rules: list[RebateRule]
    seed: int

    def order_key(self, day: date) -> OrderKey:
        return check_in_key(self.user_id, self.behavior, day)

    def earlier_keys(self, today: date) -> list[OrderKey]:
        """Of the check-ins that decide what today's earns."""
        first = today - ONE_DAY
        if any(rule.counts_months for rule in self.rules):
            first = min(first, today.replace(day=1))
        return list(map(self.order_key, days_from(first, today - ONE_DAY)))


def check_in_key(user_id: str, behavior: str, day: date) -> OrderKey:
    return OrderKey(user_id, "check_in", behavior, day.isoformat())


def read_attendance(view: View, keys: Iterable[OrderKey]) -> Attendance:
    wanted = list(keys)
    view.load(orders, wanted)
    return Attendance.of(order.checked_day for key in wanted if (order := view.get(orders, key)))


@metric_label("check_in")
def record_check_ins(tx: Tx, commands: list[CheckInCommand]) -> list[Outcome[OrderResult]]:
    tx.lock_or_insert(rebate_users, (RebateUser(each.user_id) for each in commands))
    todays_keys = [each.order_key(day_of(tx.now, each.zone)) for each in commands]
    earlier_keys = [key for each in commands for key in each.earlier_keys(day_of(tx.now, each.zone))]
    with tx.in_one_statement():
        tx.load(orders, todays_keys + earlier_keys)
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

    check_in = NewCheckIn.on(today, user.updated_at, read_attendance(tx, command.earlier_keys(today)))
    behavior = Behavior(command.behavior, 0, user.updated_at, check_in, command.zone, command.seed)
    return record_order(
        tx, budgets, user, command.order_key(today), behavior, command.rules, origin=command.origin, day=today
    )


def streak_now(view: View, user_id: str, behavior: str, today: date) -> int:
    latest = latest_check_in(view, user_id, behavior)
    return current_length(latest.streak if latest else None, today)


def latest_check_in(view: View, user_id: str, behavior: str) -> RebateOrder | None:
    where = orders.c.user_id == user_id, orders.c.operation == "check_in", orders.c.scope == behavior
    found = view.select(orders, *where, slot=slot_of(user_id), order_by=[orders.c.reference.desc()], limit=1)
    return found[0] if found else None

from datetime import date, timedelta, tzinfo
from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import Outcome, WrongDay
from windfall.rebate.domain.days import day_of, extended
from windfall.rebate.domain.orders import Cause, Member, Order
from windfall.rebate.domain.rules import Behavior, Rule
from windfall.rebate.limits import load_limits
from windfall.rebate.recording import Recorded, load_rewards, record, replay
from windfall.rebate.tables import members, orders
from windfall.sharding import slot_of
from windfall.store import Tx, View

_ONE_DAY = timedelta(days=1)


class CheckIn(NamedTuple):
    origin: str
    user_id: str
    behavior: str
    expected_day: date | None
    zone: tzinfo
    rules: list[Rule]

    def on(self, day: date) -> Cause:
        return Cause(self.user_id, "check_in", self.behavior, day.isoformat())


def check_in(tx: Tx, commands: list[CheckIn]) -> list[Outcome[Recorded]]:
    tx.claim(members, (Member(each.user_id) for each in commands))
    todays = [each.on(day_of(tx.now, each.zone)) for each in commands]
    tx.load(orders, todays + [each.on(day_of(tx.now, each.zone) - _ONE_DAY) for each in commands])
    load_rewards(tx, (tx.get(orders, cause) for cause in todays))
    purse = load_limits(tx, [(each.user_id, each.rules, day_of(tx.now, each.zone)) for each in commands])
    return tx.each(commands, partial(_check_in, purse))


def _check_in(purse: LocalAllowance, tx: Tx, command: CheckIn) -> Recorded:
    member = tx.one(members, (command.user_id,)).next_order(tx.now)
    today = day_of(member.updated_at, command.zone)
    day = command.expected_day or today
    if order := tx.get(orders, command.on(day)):
        return replay(tx, order)
    if day != today:
        raise WrongDay(expected=day, today=today)

    yesterdays = tx.get(orders, command.on(today - _ONE_DAY))
    streak = extended(yesterdays.streak if yesterdays else None, today)
    behavior = Behavior(command.behavior, amount=0, occurred_at=member.updated_at, streak=streak.length)
    return record(
        tx, purse, member, command.on(today), behavior, command.rules, origin=command.origin, day=today
    )


def latest_check_in(view: View, user_id: str, behavior: str) -> Order | None:
    where = orders.c.user_id == user_id, orders.c.operation == "check_in", orders.c.scope == behavior
    found = view.select(orders, *where, slot=slot_of(user_id), order_by=[orders.c.reference.desc()], limit=1)
    return found[0] if found else None

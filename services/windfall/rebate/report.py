from datetime import tzinfo
from functools import partial
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.errors import InvalidArgument, Outcome
from windfall.rebate.domain.days import day_of
from windfall.rebate.domain.orders import Cause, Member
from windfall.rebate.domain.reversals import Undone
from windfall.rebate.domain.rules import Behavior, Rule
from windfall.rebate.limits import load_limits
from windfall.rebate.recording import Recorded, load_rewards, record, replay
from windfall.rebate.tables import members, orders, undone
from windfall.store import IdempotencyKey, Key, Tx, previous_result
from windfall.values import HOUR, Micros

# Room for a caller's clock to run fast, but not for local time sent as UTC.
MOST_SKEW = HOUR


class Report(NamedTuple):
    request: IdempotencyKey
    user_id: str
    behavior: str
    amount: int
    occurred_at: Micros | None
    zone: tzinfo
    rules: list[Rule]

    @property
    def cause(self) -> Cause:
        return Cause(self.user_id, "report", self.request.origin, self.request.id)

    @property
    def undone_key(self) -> Key:
        return self.user_id, self.request.origin, self.request.id

    def moment(self, tx: Tx) -> Micros:
        return tx.now if self.occurred_at is None else self.occurred_at


def report(tx: Tx, reports: list[Report]) -> list[Outcome[Recorded]]:
    tx.claim(members, (Member(each.user_id) for each in reports))
    tx.load(orders, (each.cause for each in reports))
    load_rewards(tx, (tx.get(orders, each.cause) for each in reports))
    tx.load(undone, (each.undone_key for each in reports))
    purse = load_limits(
        tx, [(each.user_id, each.rules, day_of(each.moment(tx), each.zone)) for each in reports]
    )
    return tx.each(reports, partial(_report, purse))


def _report(purse: LocalAllowance, tx: Tx, command: Report) -> Recorded:
    if order := previous_result(tx, orders, command.cause, command.request):
        return replay(tx, order)
    occurred_at = command.moment(tx)
    if occurred_at > tx.now + MOST_SKEW:
        raise InvalidArgument(field="occurred_at", problem="is more than an hour from now")
    early = tx.get(undone, command.undone_key) or Undone(*command.undone_key)
    return record(
        tx,
        purse,
        tx.one(members, (command.user_id,)).next_order(tx.now),
        command.cause,
        Behavior(command.behavior, command.amount, occurred_at),
        command.rules,
        origin=command.request.origin,
        day=day_of(occurred_at, command.zone),
        digest=command.request.digest,
        standing=early.leaves(command.amount),
    )

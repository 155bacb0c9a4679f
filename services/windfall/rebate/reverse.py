"""ReverseBehavior: record what is undone, and a takeback for each reward that is worth less for it."""

from typing import NamedTuple

from windfall.errors import Outcome
from windfall.rebate.domain.orders import Cause, Member, Order
from windfall.rebate.domain.reversals import Reversal, Takeback, Undone
from windfall.rebate.tables import members, orders, reversals, rewards, takebacks, undone
from windfall.store import IdempotencyKey, Tx, previous_result


class Reverse(NamedTuple):
    request: IdempotencyKey
    user_id: str
    report_id: str
    amount: int | None


class Reversed(NamedTuple):
    reversal: Reversal
    takebacks: list[Takeback]
    replayed: bool


def reverse(tx: Tx, commands: list[Reverse]) -> list[Outcome[Reversed]]:
    tx.claim(members, (Member(each.user_id) for each in commands))
    return tx.each(commands, _reverse)


def _reverse(tx: Tx, command: Reverse) -> Reversed:
    request, user_id, report_id, amount = command
    if known := previous_result(tx, reversals, (user_id, request.origin, request.id), request):
        own = [tx.one(takebacks, (user_id, known.id, place)) for place in range(known.takebacks)]
        return Reversed(known, own, replayed=True)
    order = tx.get(orders, Cause(user_id, "report", request.origin, report_id))
    key = user_id, request.origin, report_id
    so_far = tx.put(
        undone, (tx.get(undone, key) or Undone(*key)).plus(amount, order.amount if order else None)
    )
    reversal_id = tx.new_id()
    own = _ask_back(tx, reversal_id, order, so_far.leaves(order.amount)) if order else []
    reversal = Reversal(user_id, *request, reversal_id, order.id if order else "", len(own), tx.now)
    return Reversed(tx.add(reversals, reversal), own, replayed=False)


def _ask_back(tx: Tx, reversal_id: str, order: Order, standing: int | None) -> list[Takeback]:
    tx.lock(rewards, order.reward_keys)
    own: list[Takeback] = []
    for reward in (tx.one(rewards, key) for key in order.reward_keys):
        due = reward.amount - reward.reversed - reward.worth(standing)
        if reward.is_owed and due > 0:
            tx.put(rewards, reward._replace(reversed=reward.reversed + due))
            of = order.id, reward.place, reward.campaign, reward.sku_id, reward.unit
            own.append(
                tx.add(takebacks, Takeback(order.user_id, reversal_id, len(own), *of, due, tx.now, tx.now))
            )
    return own

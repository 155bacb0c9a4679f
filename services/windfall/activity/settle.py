"""Recording what an order won, with an event for each draw."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from windfall.activity.announce import draws_finished
from windfall.activity.domain.draws import DrawOrder
from windfall.activity.tables import draw_orders, quotas
from windfall.activity.tally import add_up, way_of
from windfall.api.strategy.v1.strategy_pb2 import RollResponse
from windfall.errors import Outcome
from windfall.store import Key, Tx


class Rolled(NamedTuple):
    order: DrawOrder
    response: RollResponse

    @property
    def user_id(self) -> str:
        return self.order.user_id


def settle(tx: Tx, rolled: list[Rolled]) -> list[Outcome[DrawOrder]]:
    tx.lock(quotas, [each.order.owner for each in rolled])
    ways: Counter[Key] = Counter()
    settled = tx.each(rolled, partial(_settle, ways))
    add_up(tx, ways)
    return settled


def _settle(ways: Counter[Key], tx: Tx, rolled: Rolled) -> DrawOrder:
    order, response = rolled
    quota = tx.one(quotas, order.owner)
    if quota.settled_through >= order.last_number:  # someone else was first, and their results stand
        return tx.one(draw_orders, draw_orders.key_of(order))
    assert quota.settled_through + 1 == order.first_number
    assert len(response.rolls) == order.draws

    tx.put(quotas, quota._replace(settled_through=order.last_number, rule_state=response.rule_state))
    for event, roll in zip(draws_finished(order, response), response.rolls, strict=True):
        tx.emit(order.user_id, event)
        ways[way_of(order, roll)] += 1
    return tx.put(draw_orders, order.finish(response.SerializeToString()))

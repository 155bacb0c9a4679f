"""What CheckIn and ReportBehavior share: an order, its rewards and their events are written together."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from windfall.api.rebate.v1.events_pb2 import BehaviorRecorded
from windfall.rebate.domain.orders import Cause, Member, Order, Reward, owed
from windfall.rebate.domain.rules import Behavior, Rule, earned
from windfall.rebate.messages import order_message, rewarded
from windfall.rebate.tables import members, orders, rewards
from windfall.store import Tx, View


class Recorded(NamedTuple):
    order: Order
    rewards: list[Reward]
    replayed: bool


def load_rewards(view: View, found: Iterable[Order | None]) -> None:
    view.load(rewards, (key for order in found if order for key in order.reward_keys))


def rewards_of(view: View, order: Order) -> list[Reward]:
    view.load(rewards, order.reward_keys)
    return [view.one(rewards, key) for key in order.reward_keys]


def replay(tx: Tx, order: Order) -> Recorded:
    return Recorded(order, rewards_of(tx, order), replayed=True)


def record(
    tx: Tx,
    member: Member,
    cause: Cause,
    behavior: Behavior,
    rules: list[Rule],
    *,
    origin: str,
    day: date,
    digest: int = 0,
    streak_days: int = 0,
) -> Recorded:
    """`member` has already counted this order."""
    earnings = earned(rules, behavior)
    order = Order(
        *cause,
        id=tx.new_id(),
        number=member.orders,
        origin=origin,
        digest=digest,
        behavior=behavior.name,
        amount=behavior.amount,
        occurred_at=behavior.occurred_at,
        day=day.isoformat(),
        streak_days=streak_days,
        rewards=len(earnings),
        created_at=member.updated_at,
    )
    tx.put(members, member)
    tx.add(orders, order)
    own = [tx.add(rewards, owed(order, place, *earning)) for place, earning in enumerate(earnings)]
    for event in (BehaviorRecorded(order=order_message(order, own)), *map(rewarded, own)):
        tx.emit(order.user_id, event)
    return Recorded(order, own, replayed=False)

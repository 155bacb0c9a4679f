"""What CheckIn and ReportBehavior share: an order, its rewards and their events are written together."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import count
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.api.rebate.v1.events_pb2 import BehaviorRecorded
from windfall.rebate.domain.orders import Cause, Member, Order, Reward, owed
from windfall.rebate.domain.rules import Behavior, Rule, earned
from windfall.rebate.limits import limit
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
    purse: LocalAllowance,
    member: Member,
    cause: Cause,
    behavior: Behavior,
    rules: list[Rule],
    *,
    origin: str,
    day: date,
    digest: int = 0,
    standing: int | None = 0,
) -> Recorded:
    """`member` has already counted this order. It earns on `standing`: what no reversal has undone."""
    earnings = [] if standing is None else earned(rules, replace(behavior, amount=standing))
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
        streak_days=behavior.streak,
        rewards=sum(len(own) for _, own in earnings),
        created_at=member.updated_at,
    )
    tx.put(members, member)
    tx.add(orders, order)
    places = count()
    own = [
        tx.add(rewards, reward)
        for rule, gifts in earnings
        for reward in limit(tx, purse, rule, day, [owed(order, next(places), rule, each) for each in gifts])
    ]
    to_pay = [rewarded(reward) for reward in own if reward.is_owed]
    for event in (BehaviorRecorded(order=order_message(order, own)), *to_pay):
        tx.emit(order.user_id, event)
    return Recorded(order, own, replayed=False)

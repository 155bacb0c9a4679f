"""Writes an order, its rewards and their events in one transaction, for a check-in or a report."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import count
from typing import NamedTuple

from windfall.allowances import LocalAllowance
from windfall.api.rebate.v1.events_pb2 import BehaviorRecorded
from windfall.rebate.domain.orders import OrderKey, RebateOrder, RebateUser, Reward, new_reward
from windfall.rebate.domain.rules import Behavior, RebateRule, earnings_by_rule
from windfall.rebate.rewards.limits import apply_limits
from windfall.rebate.rewards.messages import order_message, rewarded_message
from windfall.rebate.tables import orders, rebate_users, rewards
from windfall.rebate.tasks.steps import add_step
from windfall.store import Tx, View


class OrderResult(NamedTuple):
    order: RebateOrder
    rewards: list[Reward]
    replayed: bool


def load_rewards(view: View, found: Iterable[RebateOrder | None]) -> None:
    view.load(rewards, (key for order in found if order for key in order.reward_keys))


def rewards_of(view: View, order: RebateOrder) -> list[Reward]:
    view.load(rewards, order.reward_keys)
    return [view.one(rewards, key) for key in order.reward_keys]


def replay_order(tx: Tx, order: RebateOrder) -> OrderResult:
    return OrderResult(order, rewards_of(tx, order), replayed=True)


def record_order(
    tx: Tx,
    budgets: LocalAllowance,
    user: RebateUser,
    key: OrderKey,
    behavior: Behavior,
    rules: list[RebateRule],
    *,
    origin: str,
    day: date,
    digest: int = 0,
    remaining_amount: int | None = 0,
    make_up_id: str = "",
) -> OrderResult:
    """`user` already counts this order. `remaining_amount` is what earlier reversals left to earn on."""
    order = RebateOrder(
        *key,
        id=make_up_id or tx.new_id(),
        number=user.orders,
        origin=origin,
        digest=digest,
        behavior=behavior.name,
        amount=behavior.amount,
        occurred_at=behavior.occurred_at,
        day=day.isoformat(),
        streak_days=behavior.streak,
        rewards=0,
        created_at=user.updated_at,
        made_up=bool(make_up_id),
    )
    remaining = replace(behavior, amount=remaining_amount or 0)
    order_rewards: list[Reward] = []
    steps = count()
    for rule, earnings in earnings_by_rule(() if remaining_amount is None else rules, remaining):
        places = range(len(order_rewards), len(order_rewards) + len(earnings))
        if rule.task and not add_step(tx, order, next(steps), rule, rule.task, remaining.amount, places):
            continue
        earned = [new_reward(order, place, rule, each) for place, each in zip(places, earnings, strict=True)]
        order_rewards += [tx.add(rewards, each) for each in apply_limits(tx, budgets, rule, day, earned)]
    tx.put(rebate_users, user)
    order = tx.add(orders, order._replace(rewards=len(order_rewards), steps=next(steps)))
    to_pay = [rewarded_message(reward) for reward in order_rewards if reward.is_owed]
    for event in (BehaviorRecorded(order=order_message(order, order_rewards)), *to_pay):
        tx.emit(order.user_id, event)
    return OrderResult(order, order_rewards, replayed=False)

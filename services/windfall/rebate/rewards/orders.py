"""Writes an order, its rewards and their events in one transaction, for CheckIn and ReportBehavior."""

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
) -> OrderResult:
    """`user` already counts this order. `remaining_amount` is what earlier reversals left to earn on."""
    earnings = (
        []
        if remaining_amount is None
        else earnings_by_rule(rules, replace(behavior, amount=remaining_amount))
    )
    order = RebateOrder(
        *key,
        id=tx.new_id(),
        number=user.orders,
        origin=origin,
        digest=digest,
        behavior=behavior.name,
        amount=behavior.amount,
        occurred_at=behavior.occurred_at,
        day=day.isoformat(),
        streak_days=behavior.streak,
        rewards=sum(len(rule_earnings) for _, rule_earnings in earnings),
        created_at=user.updated_at,
    )
    tx.put(rebate_users, user)
    tx.add(orders, order)
    places = count()
    order_rewards = [
        tx.add(rewards, reward)
        for rule, rule_earnings in earnings
        for reward in apply_limits(
            tx, budgets, rule, day, [new_reward(order, next(places), rule, each) for each in rule_earnings]
        )
    ]
    to_pay = [rewarded_message(reward) for reward in order_rewards if reward.is_owed]
    for event in (BehaviorRecorded(order=order_message(order, order_rewards)), *to_pay):
        tx.emit(order.user_id, event)
    return OrderResult(order, order_rewards, replayed=False)

"""Applies the user's caps and the campaign's budget to the rewards that a behaviour earns."""

from datetime import date
from functools import partial
from typing import TypeVar

from windfall.allowances import LocalAllowance
from windfall.allowances.budgets import budget_refiller, catch_up_with_budgets, rebate_holder
from windfall.errors import unwrap
from windfall.rebate.domain.caps import Usage, periods_capped
from windfall.rebate.domain.orders import Reward, RewardState
from windfall.rebate.domain.rules import RebateRule
from windfall.rebate.tables import allowances, task_progress, usages
from windfall.runtime import App
from windfall.store import Key, Tx, UseCase

C = TypeVar("C")
T = TypeVar("T")


async def write_within_budget(
    app: App, use_case: UseCase[C, T], command: C, user_id: str, *, critical: bool = False
) -> T:
    shard = app.store.of(user_id)
    await catch_up_with_budgets(app, shard, allowances)
    write = partial(shard.write_all, use_case, critical=critical)
    [outcome] = await app.singleton(budget_refiller).run(
        [command], write, holder=lambda _: rebate_holder(shard)
    )
    return unwrap(outcome)


def load_limits(tx: Tx, earners: list[tuple[str, list[RebateRule], date]]) -> LocalAllowance:
    user_rules = [(user_id, rule, day) for user_id, rules, day in earners for rule in rules]
    tx.load(
        usages,
        (cap.usage_key(user_id, rule.id, day) for user_id, rule, day in user_rules for cap in rule.caps),
    )
    tx.load(
        task_progress,
        (rule.task.progress_key(user_id, rule.id, day) for user_id, rule, day in user_rules if rule.task),
    )
    budget_keys = {(rule.campaign, spec.unit) for _, rule, _ in user_rules for spec in rule.rewards}
    return LocalAllowance(tx, allowances, filter(all, budget_keys))


def apply_limits(
    tx: Tx, budgets: LocalAllowance, rule: RebateRule, day: date, earned: list[Reward]
) -> list[Reward]:
    """One rule's rewards for one behaviour, each reduced or withheld as the limits require."""
    if not earned:
        return []
    caps_in = partial(_UserCaps, tx, rule, earned[0].user_id, day)
    times = caps_in("")
    if not times.amount_allowed(1):
        return [reward.mark_withheld(RewardState.CAPPED) for reward in earned]
    limited = [_limit_credit(budgets, caps_in(each.unit), each) if each.unit else each for each in earned]
    if any(reward.is_owed for reward in limited):
        times.add_usage(1)
    if rule.restore_caps:
        return [_note_caps(rule, each) if each.is_owed else each for each in limited]
    return limited


def _note_caps(rule: RebateRule, reward: Reward) -> Reward:
    credit_periods = periods_capped(rule.caps, reward.unit) if reward.unit else ""
    return reward._replace(times_periods=periods_capped(rule.caps, ""), credit_periods=credit_periods)


class _UserCaps:
    """A user's caps in one unit."""

    def __init__(self, tx: Tx, rule: RebateRule, user_id: str, day: date, unit: str) -> None:
        self._tx = tx
        self._caps = [
            (cap.usage_key(user_id, rule.id, day), cap.limit) for cap in rule.caps if cap.unit == unit
        ]

    def amount_allowed(self, amount: int) -> int:
        return min([amount, *(max(limit - self._usage(key).used, 0) for key, limit in self._caps)])

    def add_usage(self, amount: int) -> None:
        for usage in map(self._usage, {key for key, _ in self._caps}):
            self._tx.put(usages, usage._replace(used=usage.used + amount))

    def _usage(self, key: Key) -> Usage:
        return self._tx.get(usages, key) or Usage(*key)


def _limit_credit(budgets: LocalAllowance, caps: _UserCaps, reward: Reward) -> Reward:
    if not (amount := caps.amount_allowed(reward.amount)):
        return reward.mark_withheld(RewardState.CAPPED)
    reward, key = reward._replace(amount=amount), (reward.campaign, reward.unit)
    if reward.campaign and budgets.has_limit(key):
        if not budgets.affords(key, amount):
            return reward.mark_withheld(RewardState.UNPAID)
        budgets.spend(key, amount)
        reward = reward._replace(budgeted=True)
    caps.add_usage(amount)
    return reward

"""Applies the user's caps and the campaign's budget to the rewards that a behaviour earns."""

from collections import Counter
from datetime import date
from functools import partial
from typing import TypeVar

from windfall.allowances import LocalAllowance
from windfall.allowances.budgets import budget_refiller, catch_up_with_budgets, rebate_holder
from windfall.errors import unwrap
from windfall.rebate.domain.caps import Usage, apply_caps, limits_on, periods_capped
from windfall.rebate.domain.orders import Reward, RewardState
from windfall.rebate.domain.rules import RebateRule
from windfall.rebate.tables import allowances, task_progress, usages
from windfall.runtime import App
from windfall.store import Tx, UseCase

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
    limits = limits_on(rule.caps, earned[0].user_id, rule.id, day)
    stored = {key: tx.get(usages, key) or Usage(*key) for key in limits}
    used = Counter({key: usage.used for key, usage in stored.items()})
    given: dict[int, Reward] = {}

    def give(index: int, amount: int) -> bool:
        given[index] = _charge_budget(budgets, earned[index]._replace(amount=amount))
        return given[index].is_owed

    apply_caps(limits, used, ((each.unit, each.amount) for each in earned), give)
    for key, usage in stored.items():
        if used[key] != usage.used:
            tx.put(usages, usage._replace(used=used[key]))
    limited = [given.get(n) or each.mark_withheld(RewardState.CAPPED) for n, each in enumerate(earned)]
    if rule.restore_caps:
        return [_note_caps(rule, each) if each.is_owed else each for each in limited]
    return limited


def _note_caps(rule: RebateRule, reward: Reward) -> Reward:
    credit_periods = periods_capped(rule.caps, reward.unit) if reward.unit else ""
    return reward._replace(times_periods=periods_capped(rule.caps, ""), credit_periods=credit_periods)


def _charge_budget(budgets: LocalAllowance, reward: Reward) -> Reward:
    key = reward.campaign, reward.unit
    if not (all(key) and budgets.has_limit(key)):
        return reward
    if not budgets.affords(key, reward.amount):
        return reward.mark_withheld(RewardState.UNPAID)
    budgets.spend(key, reward.amount)
    return reward._replace(budgeted=True)

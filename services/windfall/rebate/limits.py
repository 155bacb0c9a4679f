"""What stands between earning a reward and being owed it: the user's caps, and the campaign's budget."""

from datetime import date
from functools import partial
from typing import TypeVar

from windfall.allowances import LocalAllowance
from windfall.allowances.budgets import rebate_holder, refills
from windfall.errors import unwrap
from windfall.rebate.domain.caps import Usage
from windfall.rebate.domain.orders import Reward, State
from windfall.rebate.domain.rules import Rule
from windfall.rebate.tables import slices, usages
from windfall.runtime import App
from windfall.store import Key, Tx, UseCase

C = TypeVar("C")
T = TypeVar("T")


async def write_within_budget(app: App, use_case: UseCase[C, T], command: C, user_id: str) -> T:
    shard = app.store.of(user_id)
    write = partial(shard.write_all, use_case)
    [outcome] = await app.singleton(refills).run([command], write, holder=lambda _: rebate_holder(shard))
    return unwrap(outcome)


def load_limits(tx: Tx, earners: list[tuple[str, list[Rule], date]]) -> LocalAllowance:
    own = [(user_id, rule, day) for user_id, rules, day in earners for rule in rules]
    tx.load(usages, (cap.counter(user_id, rule.id, day) for user_id, rule, day in own for cap in rule.caps))
    budgets = {(rule.campaign, terms.unit) for _, rule, _ in own for terms in rule.rewards}
    return LocalAllowance(tx, slices, filter(all, budgets))


def limit(tx: Tx, purse: LocalAllowance, rule: Rule, day: date, earned: list[Reward]) -> list[Reward]:
    """One rule's rewards for one behaviour, each cut or withheld as the limits require."""
    if not earned:
        return []
    allowance = partial(_Allowance, tx, rule, earned[0].user_id, day)
    times = allowance("")
    if not times.fit(1):
        return [reward.withheld(State.CAPPED) for reward in earned]
    limited = [each if each.sku_id else _limit_credit(purse, allowance(each.unit), each) for each in earned]
    if any(reward.is_owed for reward in limited):
        times.use(1)
    return limited


class _Allowance:
    """A user's caps in one unit."""

    def __init__(self, tx: Tx, rule: Rule, user_id: str, day: date, unit: str) -> None:
        self._tx = tx
        self._caps = [(cap.counter(user_id, rule.id, day), cap.most) for cap in rule.caps if cap.unit == unit]

    def fit(self, amount: int) -> int:
        return min([amount, *(max(most - self._usage(key).used, 0) for key, most in self._caps)])

    def use(self, amount: int) -> None:
        for usage in map(self._usage, {key for key, _ in self._caps}):
            self._tx.put(usages, usage._replace(used=usage.used + amount))

    def _usage(self, key: Key) -> Usage:
        return self._tx.get(usages, key) or Usage(*key)


def _limit_credit(purse: LocalAllowance, allowance: _Allowance, reward: Reward) -> Reward:
    if not (amount := allowance.fit(reward.amount)):
        return reward.withheld(State.CAPPED)
    reward, budget = reward._replace(amount=amount), (reward.campaign, reward.unit)
    if reward.campaign and purse.holds(budget):
        if not purse.affords(budget, amount):
            return reward.withheld(State.UNPAID)
        purse.spend(budget, amount)
        reward = reward._replace(budgeted=True)
    allowance.use(amount)
    return reward

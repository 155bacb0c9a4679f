"""Which rewards a behaviour earns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from windfall.errors import LimitExceeded
from windfall.rebate.domain.caps import Cap
from windfall.values import MAX_AMOUNT, Micros
from windfall.values.expiry import ExpiryRule

# Together these bound the rewards of one order.
MAX_REWARDS_PER_RULE = 20
MAX_OPEN_RULES = 50


@dataclass(frozen=True)
class Behavior:
    name: str
    amount: int
    occurred_at: Micros
    streak: int = 0


class Earning(NamedTuple):
    spec: "RewardSpec"
    amount: int  # 1 for a SKU
    needs: int  # the smallest amount of the behaviour that earns it


@dataclass(frozen=True)
class RewardSpec:
    """One of a rule's rewards: a SKU, or else credit."""

    sku_id: str = ""
    unit: str = ""
    amount: int = 1
    per: int = 0
    max_amount: int = MAX_AMOUNT
    streak: tuple[str, int] = ("from_day", 0)
    expiry: ExpiryRule | None = None

    def earnings(self, behavior: Behavior, min_amount: int) -> list[Earning]:
        when, day = self.streak
        due = {"at": behavior.streak == day, "from_day": behavior.streak >= day}
        if not due.get(when, behavior.streak > 0 and behavior.streak % max(day, 1) == 0):
            return []
        amount = min(self.amount * behavior.amount // self.per, self.max_amount) if self.per else self.amount
        if self.sku_id:
            return [Earning(self, 1, max(min_amount, self.per * nth)) for nth in range(1, amount + 1)]
        return [Earning(self, amount, min_amount)] if amount else []


@dataclass(frozen=True)
class RebateRule:
    id: str
    campaign: str
    behavior: str
    rewards: tuple[RewardSpec, ...]
    is_open: bool = True
    begins: Micros | None = None
    ends: Micros | None = None
    min_amount: int = 0
    caps: tuple[Cap, ...] = ()
    collect_shortfall: bool = False
    restore_caps: bool = False

    def is_met_by(self, behavior: Behavior) -> bool:
        # The window is about when the user acted, so a report that arrives late still earns.
        return (
            self.is_open
            and behavior.name == self.behavior
            and behavior.amount >= self.min_amount
            and (self.begins is None or self.begins <= behavior.occurred_at)
            and (self.ends is None or behavior.occurred_at < self.ends)
        )


def earnings_by_rule(
    rules: Iterable[RebateRule], behavior: Behavior
) -> list[tuple[RebateRule, list[Earning]]]:
    """What each rule that is met gives, by rule id and then in the rule's own order."""
    met = sorted((rule for rule in rules if rule.is_met_by(behavior)), key=lambda rule: rule.id)
    return [
        (rule, [each for spec in rule.rewards for each in spec.earnings(behavior, rule.min_amount)])
        for rule in met
    ]


class OpenRuleIndex(NamedTuple):
    """A row of `rosters`: a behaviour's open rules, so that a request reads none of the closed ones."""

    behavior: str
    lines: str = ""  # one rule id on each line; no id holds a control character

    @property
    def rule_ids(self) -> list[str]:
        return self.lines.split("\n") if self.lines else []

    def including(self, rule_id: str) -> Self:
        rule_ids = sorted({*self.rule_ids, rule_id})
        if len(rule_ids) > MAX_OPEN_RULES:
            raise LimitExceeded(what=f"the open rebates of {self.behavior!r}", limit=MAX_OPEN_RULES)
        return self._replace(lines="\n".join(rule_ids))

    def without(self, rule_id: str) -> Self:
        return self._replace(lines="\n".join(each for each in self.rule_ids if each != rule_id))

"""Which rewards a behaviour earns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from windfall.errors import LimitExceeded
from windfall.values import Micros

# Together these bound the rewards of one order.
MAX_REWARDS_PER_RULE = 20
MAX_OPEN_RULES = 50


@dataclass(frozen=True)
class Credit:
    unit: str
    amount: int


@dataclass(frozen=True)
class Sku:
    sku_id: str


@dataclass(frozen=True)
class Behavior:
    name: str
    amount: int
    occurred_at: Micros


@dataclass(frozen=True)
class Rule:
    id: str
    campaign: str
    behavior: str
    rewards: tuple[Credit | Sku, ...]
    is_open: bool = True
    begins: Micros | None = None
    ends: Micros | None = None
    min_amount: int = 0

    def is_met_by(self, behavior: Behavior) -> bool:
        # The window is about when the user acted, so a report that arrives late still earns.
        return (
            self.is_open
            and behavior.name == self.behavior
            and behavior.amount >= self.min_amount
            and (self.begins is None or self.begins <= behavior.occurred_at)
            and (self.ends is None or behavior.occurred_at < self.ends)
        )


def earned(rules: Iterable[Rule], behavior: Behavior) -> list[tuple[Rule, Credit | Sku]]:
    """Every reward of every rule that is met, by rule id and then in the rule's own order."""
    met = sorted((rule for rule in rules if rule.is_met_by(behavior)), key=lambda rule: rule.id)
    return [(rule, terms) for rule in met for terms in rule.rewards]


class Roster(NamedTuple):
    """A behaviour's open rules, so that a check-in reads only those, however many campaigns have been run."""

    behavior: str
    lines: str = ""  # an id on each; no id holds a control character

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

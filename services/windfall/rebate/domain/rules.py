"""Which rewards a behaviour earns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, tzinfo
from functools import cached_property
from random import Random
from typing import NamedTuple, Self

from windfall.errors import LimitExceeded
from windfall.rebate.domain.attendance import Attendance, NewCheckIn
from windfall.rebate.domain.caps import Cap
from windfall.rebate.domain.days import day_of
from windfall.rebate.domain.make_ups import MakeUpTerms
from windfall.rebate.domain.streaks import StreakCounting, StreakDays
from windfall.rebate.domain.tasks import Goal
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
    check_in: NewCheckIn | None = None
    zone: tzinfo = UTC
    # Of its random amounts. It outlasts a transaction, so one that needs more budget keeps them.
    seed: int = 0

    @property
    def streak(self) -> int:
        return self.check_in.after.streak_on(self.check_in.day) if self.check_in else 0


class Earning(NamedTuple):
    spec: "RewardSpec"
    amount: int  # 1 if it is not credit
    needs: int  # the smallest amount of the behaviour that earns it


@dataclass(frozen=True)
class RewardSpec:
    """One of a rule's rewards: a SKU, an award, or else credit. An award of credit has a unit too."""

    sku_id: str = ""
    unit: str = ""
    amount: int = 1
    per: int = 0
    max_amount: int = MAX_AMOUNT
    streak: StreakDays | None = None
    expiry: ExpiryRule | None = None
    up_to: int = 0
    days_in_month: int = 0
    award_id: str = ""
    award: bytes | None = None  # what its win will keep of the award

    def earnings(self, behavior: Behavior, min_amount: int, name: tuple[str, int]) -> list[Earning]:
        """`name` sets its random amount apart from the behaviour's others."""
        amount = min(self.amount * behavior.amount // self.per, self.max_amount) if self.per else self.amount
        if self.up_to > self.amount:
            amount = Random(f"{behavior.seed} {name}").randint(self.amount, self.up_to)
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
    streaks: StreakCounting = field(default_factory=StreakCounting)
    make_up: MakeUpTerms | None = None
    task: Goal | None = None
    audience: tuple[str, ...] = ()

    @cached_property
    def counts_months(self) -> bool:
        return any(spec.days_in_month for spec in self.rewards)

    @cached_property
    def is_random(self) -> bool:
        return any(spec.up_to > spec.amount for spec in self.rewards)

    @cached_property
    def gives_awards(self) -> bool:
        return any(spec.award_id for spec in self.rewards)

    def covers(self, moment: Micros) -> bool:
        return (self.begins is None or self.begins <= moment) and (self.ends is None or moment < self.ends)

    def counts_from(self, zone: tzinfo) -> date:
        return day_of(self.begins, zone) if self.streaks.within_dates and self.begins else date.min

    def due_places(self, behavior: Behavior) -> list[int]:
        """The places of the rewards that the behaviour earns. For a task, it must have reached the goal."""
        if not self._matches(behavior):
            return []
        return [place for place, spec in enumerate(self.rewards) if self._is_due(spec, behavior)]

    def earnings(self, behavior: Behavior) -> list[Earning]:
        return [
            each
            for place in self.due_places(behavior)
            for each in self.rewards[place].earnings(behavior, self.min_amount, (self.id, place))
        ]

    def _matches(self, behavior: Behavior) -> bool:
        return self.is_open and behavior.name == self.behavior and behavior.amount >= self.min_amount

    def _is_due(self, spec: RewardSpec, behavior: Behavior) -> bool:
        if not (spec.streak or spec.days_in_month):
            # The window is about when the user acted, so a report that arrives late still earns.
            return self.covers(behavior.occurred_at)
        if not behavior.check_in:
            return False
        # A make-up renumbers the days after it. It earns a reward only if more of them now have it than did.
        (day, before, after), since = behavior.check_in, self.counts_from(behavior.zone)
        return self._days_with(spec, after, day, since) > self._days_with(spec, before, day, since)

    def _days_with(self, spec: RewardSpec, attendance: Attendance, first: date, since: date) -> int:
        days = [each for each in attendance.since(first) if self.covers(each.occurred_at)]
        if streak := spec.streak:
            return sum(
                streak.includes(self.streaks.day_number(each.day, each.streak, since)) for each in days
            )
        return sum(attendance.days_in_month(each.day, since) == spec.days_in_month for each in days)


def earnings_by_rule(
    rules: Iterable[RebateRule], behavior: Behavior
) -> list[tuple[RebateRule, list[Earning]]]:
    """What each rule gives, by rule id and then in the rule's own order."""
    in_order = sorted(rules, key=lambda rule: rule.id)
    return [(rule, earned) for rule in in_order if (earned := rule.earnings(behavior))]


class AwardCopy(NamedTuple):
    """An award as it was when a rebate that gives it was last put."""

    rebate_id: str
    award_id: str
    body: bytes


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

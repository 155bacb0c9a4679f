"""A version: a plan and the seed that rolls it. Neither ever changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from windfall.strategy.domain.milestones import Milestone
from windfall.strategy.domain.odds import Odds
from windfall.strategy.domain.prizes import Payout, Prize
from windfall.strategy.domain.tree import Tree


@dataclass(frozen=True)
class Plan:
    """Odds and rules, spelled out in full, so that no later change of a default can alter old draws."""

    prizes: tuple[Prize, ...]
    milestones: tuple[Milestone, ...]
    tree: Tree
    fallback: Prize | None
    blacklist_prize: Prize | None

    @cached_property
    def total_weight(self) -> int:
        return sum(prize.weight for prize in self.prizes)

    @property
    def award_ids(self) -> list[str]:
        prizes = (*self.prizes, self.fallback, self.blacklist_prize)
        return sorted({prize.award_id for prize in prizes if prize})


@dataclass(frozen=True)
class Version:
    plan: Plan
    payouts: Mapping[str, Payout]
    """By award id, for the awards that are credit."""
    seed: bytes = field(repr=False)

    @cached_property
    def odds(self) -> Odds[Prize]:
        return Odds(self.plan.prizes, [prize.weight for prize in self.plan.prizes])

    @cached_property
    def milestone_odds(self) -> list[tuple[Milestone, Odds[Prize]]]:
        return [(milestone, milestone.odds(self.plan.prizes)) for milestone in self.plan.milestones]

"""A version: a plan and the seed that rolls it. Neither ever changes."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from windfall.strategy.domain.milestones import Milestone, odds_among
from windfall.strategy.domain.odds import Odds
from windfall.strategy.domain.pity import Pity
from windfall.strategy.domain.prizes import NOTHING, Payout, Prize
from windfall.strategy.domain.rules import FixedAward, MaxWins, Rule
from windfall.strategy.domain.tree import Tree


@dataclass(frozen=True)
class Plan:
    """Odds and rules, spelled out in full, so that no later change of a default can alter old draws."""

    prizes: tuple[Prize, ...]
    trees: tuple[Tree, ...]
    pity: tuple[Pity, ...]
    milestones: tuple[Milestone, ...]  # by precedence
    fallback: Prize | None
    blacklist_prize: Prize | None

    @cached_property
    def total_weight(self) -> int:
        return sum(prize.weight for prize in self.prizes)

    @cached_property
    def consolations(self) -> list[Prize]:
        """What only a rule gives."""
        rules = [node.rule for tree in self.trees for node in tree.nodes.values()]
        given = [self.fallback, self.blacklist_prize, *(r.prize for r in rules if isinstance(r, FixedAward))]
        on_wheel = {prize.id for prize in self.prizes}
        return list({prize.id: prize for prize in given if prize and prize.id not in on_wheel}.values())

    @cached_property
    def capped_award_ids(self) -> set[str]:
        """The awards that a cap on wins can be asked about."""
        return {
            visit.prize.award_id
            for prize in self.prizes
            if prize.tree is not None
            for visit in self.trees[prize.tree].visits(prize)
            if visit.name and isinstance(self.trees[prize.tree].nodes[visit.name].rule, MaxWins)
        }

    @property
    def award_ids(self) -> list[str]:
        return sorted({prize.award_id for prize in (*self.prizes, *self.consolations)})

    def conditions(self, prize: Prize) -> list[Rule]:
        return [] if prize.tree is None else list(self.trees[prize.tree].conditions())


@dataclass(frozen=True)
class Version:
    plan: Plan
    payouts: Mapping[str, Payout]
    """By award id, for the awards that are credit."""
    seed: bytes = field(repr=False)
    empty_award_ids: Collection[str] = ()  # those that are nothing

    @cached_property
    def blank(self) -> Prize:
        """What can be given whatever the budget."""
        blanks = (p for p in self.plan.prizes if p.award_id in self.empty_award_ids and p.tree is None)
        return next(blanks, NOTHING)

    @cached_property
    def odds(self) -> Odds[Prize]:
        return Odds(self.plan.prizes, [prize.weight for prize in self.plan.prizes])

    @cached_property
    def milestone_odds(self) -> list[tuple[Milestone, Odds[Prize]]]:
        return [(each, odds_among(each.award_ids, self.plan.prizes)) for each in self.plan.milestones]

    @cached_property
    def pity_odds(self) -> list[tuple[Pity, Odds[Prize]]]:
        return [(each, odds_among(each.award_ids, self.plan.prizes)) for each in self.plan.pity]


def commitment(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()

"""A version of a strategy: its plan, and the seed that its draws are rolled with. Neither ever changes."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from windfall.raffle.domain.draws import NOTHING, PayoutRange, Prize
from windfall.raffle.domain.guarantees import Milestone, Pity, odds_among
from windfall.raffle.domain.odds import Odds
from windfall.raffle.domain.rules import Rule
from windfall.raffle.domain.rules.fixed_award import FixedAwardRule
from windfall.raffle.domain.tree import RuleTree
from windfall.values.periods import CapPeriod


@dataclass(frozen=True)
class Plan:
    """Odds and rules with every default filled in, so that changing a default can't alter old draws.

    A plan is stored and published as JSON. Never rename or reorder its fields, or those of its parts.
    List a new one in `raffle.codec`.
    """

    prizes: tuple[Prize, ...]
    trees: tuple[RuleTree, ...]
    pity: tuple[Pity, ...]
    milestones: tuple[Milestone, ...]  # by precedence
    fallback: Prize | None
    blacklist_prize: Prize | None

    @cached_property
    def total_weight(self) -> int:
        return sum(prize.weight for prize in self.prizes)

    @cached_property
    def consolations(self) -> list[Prize]:
        """The prizes that the odds never pick: only the fallback, the blacklist or a rule gives them."""
        rules = [node.rule for tree in self.trees for node in tree.nodes.values()]
        fixed = [rule.prize for rule in rules if isinstance(rule, FixedAwardRule)]
        given = [self.fallback, self.blacklist_prize, *fixed]
        prize_ids = {prize.id for prize in self.prizes}
        return list({prize.id: prize for prize in given if prize and prize.id not in prize_ids}.values())

    @cached_property
    def counted_wins(self) -> dict[str, list[CapPeriod]]:
        """By award, the periods for which the rule state counts its wins, because a rule can read them."""
        counts: set[tuple[str, CapPeriod]] = set()
        for prize in self.prizes:
            if prize.tree is not None:
                tree = self.trees[prize.tree]
                for name, judged, _ in tree.possible_visits(prize):
                    counts.update(tree.nodes[name].rule.wins_read(judged) if name else ())
        periods: dict[str, list[CapPeriod]] = {}
        for award_id, period in sorted(counts):
            periods.setdefault(award_id, []).append(period)
        return periods

    @cached_property
    def featuring(self) -> list[Pity]:
        return [pity for pity in self.pity if pity.featured]

    @property
    def award_ids(self) -> list[str]:
        return sorted({prize.award_id for prize in (*self.prizes, *self.consolations)})

    def conditions(self, prize: Prize) -> list[Rule]:
        return [] if prize.tree is None else list(self.trees[prize.tree].conditions())


@dataclass(frozen=True)
class Version:
    plan: Plan
    payouts: Mapping[str, PayoutRange]
    """By award id, for the awards that are credit."""
    seed: bytes = field(repr=False)
    empty_award_ids: Collection[str] = ()  # the awards of the kind "nothing"

    @cached_property
    def empty_prize(self) -> Prize:
        """A prize that pays nothing, and so can be given whatever the budget."""
        empty = (p for p in self.plan.prizes if p.award_id in self.empty_award_ids and p.tree is None)
        return next(empty, NOTHING)

    @cached_property
    def odds(self) -> Odds[Prize]:
        return Odds(self.plan.prizes, [prize.weight for prize in self.plan.prizes])

    @cached_property
    def milestone_odds(self) -> list[tuple[Milestone, Odds[Prize]]]:
        return [(each, odds_among(each.award_ids, self.plan.prizes)) for each in self.plan.milestones]

    @cached_property
    def pity_odds(self) -> list[tuple[Pity, Odds[Prize]]]:
        return [(each, odds_among(each.award_ids, self.plan.prizes)) for each in self.plan.pity]

    @cached_property
    def odds_of(self) -> Callable[[tuple[str, ...]], Odds[Prize]]:
        """The odds among some of its awards."""
        return cache(partial(odds_among, prizes=self.plan.prizes))


def commitment(seed: bytes) -> str:
    """The hash that is published while the seed is secret, so that the seed can't be swapped later."""
    return hashlib.sha256(seed).hexdigest()

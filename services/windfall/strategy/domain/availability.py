"""What a draw can win now: the exact odds, and why a prize or a guarantee is out of reach.

It holds no rule of its own. It follows every candidate through the `stages` and `resolve` that decide a draw.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import NamedTuple

from windfall.raffle.domain.decide import resolve
from windfall.raffle.domain.draws import MAX_COUNT, Availability, Draw, Picker, Prize
from windfall.raffle.domain.featured import featured_stage
from windfall.raffle.domain.rules.base import RuleContext
from windfall.raffle.domain.stages import Stage, milestone_stage, pity_stage, stages
from windfall.raffle.domain.versions import Version
from windfall.strategy.domain.amounts import budget_cases

Shares = dict[Prize, Fraction]
LAST_DAY = date.max.isoformat()


class StockLevel(NamedTuple):
    available: int  # released, and not won
    left: int  # not won, whether released or not
    too_late: bool = False  # no more is released before the activity ends


@dataclass(frozen=True)
class Outlook:
    """A draw that has not been made yet, with the stock and the budget that it would meet."""

    version: Version
    draw: Draw
    stock: Mapping[str, StockLevel]  # by award id, for those that have a limit
    budget_left: Mapping[str, int]  # by unit, for those that have a budget

    def rates(self, *, ordinary: bool = False) -> dict[str, Fraction]:
        """The chance of each prize, by id. An ordinary draw is one that only the rates decide."""
        in_order = (
            [Stage(Picker.ODDS, self.version.odds)] if ordinary else list(stages(self.version, self.draw))
        )
        rates: dict[str, Fraction] = {}
        for unaffordable, case in self._budget_cases.items():
            for prize, share in self._shares(in_order, unaffordable).items():
                rates[prize.id] = rates.get(prize.id, 0) + case * share
        return rates

    def of_prize(self, prize: Prize, picker: Picker = Picker.ODDS) -> Availability:
        """Whether the prize can be won if it is picked. Of several causes, the most lasting is named."""
        level = self.stock.get(prize.award_id) if prize.limited else None
        if level and not level.left:
            return Availability.SOLD_OUT
        if prize.award_id in self._never_affordable:
            return Availability.OVER_BUDGET
        if level and not level.available:
            return Availability.UNRELEASED
        if self._is_blacklisted:
            return Availability.RULED_OUT
        if self._resolve(picker, prize, self._never_affordable).award_id == prize.award_id:
            return Availability.AVAILABLE
        context = RuleContext(self.draw, picker, prize, self._in_stock)
        causes = {rule.cause for rule in self.version.plan.conditions(prize) if not rule.passes(context)}
        return next((cause for cause in Availability if cause in causes), Availability.RULED_OUT)

    def of_guarantee(self, stage: Stage) -> Availability:
        """AVAILABLE if the pity or milestone, were it due now, would be certain to give one of its awards."""
        outcomes = [self._won(stage, unaffordable) for unaffordable in self._budget_cases]
        award_ids = set(stage.award_ids)
        is_certain = all(won and all(prize.award_id in award_ids for prize in won) for won in outcomes)
        if is_certain and not self._is_blacklisted:
            return Availability.AVAILABLE
        causes = (self.of_prize(prize, stage.picker) for prize in stage.odds.choices)
        # If each of its prizes can be won, it is only their greater amounts that the budget can't pay.
        return next((each for each in causes if each is not Availability.AVAILABLE), Availability.OVER_BUDGET)

    def has_nothing_left(self, daily_limit: int = 0, last_day: str = LAST_DAY) -> bool:
        """Whether the user can win no prize any more, after every release, unlock and new day to come."""
        plan, empty = self.version.plan, self.version.empty_award_ids
        worthwhile = {prize.award_id for prize in plan.prizes}
        worthwhile |= {
            each.award_id for each in plan.consolations if each not in (plan.fallback, plan.blacklist_prize)
        }
        if not (worthwhile := worthwhile.difference(empty)):
            return False  # the strategy never offered anything, so nothing has run out
        return self._is_blacklisted or worthwhile.isdisjoint(self._awards_to_come(daily_limit, last_day))

    def _awards_to_come(self, daily_limit: int, last_day: str) -> Iterable[str]:
        version = self.version
        to_come = [Stage(Picker.ODDS, version.odds)]
        to_come += [pity_stage(pity, odds) for pity, odds in version.pity_odds]
        to_come += [
            milestone_stage(milestone, odds)
            for milestone, odds in version.milestone_odds
            if milestone.draws_to_go(self.draw.number)
        ]
        released = {
            award_id: level if level.too_late else level._replace(available=level.left)
            for award_id, level in self.stock.items()
        }
        for draws_today in (daily_limit - 1 if daily_limit else MAX_COUNT, 0):
            later = replace(
                self, draw=self.draw._replace(earlier_draws_today=draws_today, day=last_day), stock=released
            )
            for stage in to_come:
                yield from (prize.award_id for prize in later._won(stage, self._never_affordable))

    def _shares(self, in_order: Sequence[Stage], unaffordable: Collection[str]) -> Shares:
        """What a draw wins that goes through these stages."""
        stage, pity = in_order[0], in_order[0].pity
        if pity is None:
            return self._won(stage, unaffordable)
        due = pity.chance(self.draw.state)
        own = self._won(stage, unaffordable) if due else {}
        if own and due == 1 and not pity.also_reset_by:
            return own
        without = self._shares(in_order[1:], unaffordable)
        if not own:
            return without
        better = {prize: share for prize, share in without.items() if prize.award_id in pity.also_reset_by}
        return _mix((1 - due, without), (due, better), (due * (1 - sum(better.values())), own))

    def _won(self, stage: Stage, unaffordable: Collection[str]) -> Shares:
        """What the stage's rolls end in. It is empty if a pity passes the draw on."""
        ends = [self._resolve(stage.picker, prize, unaffordable) for prize in stage.odds.choices]
        if stage.pity:
            wanted = set(stage.award_ids)
            next_best = next((won for won in ends if won.award_id in wanted), None)
            if next_best is None:
                return {}
            ends = [won if won.award_id in wanted else next_best for won in ends]
        rolls: dict[Stage, int] = Counter()  # those that a featured pick replaces
        weights: Counter[Prize] = Counter()
        featured_wins = cache(partial(self._won, unaffordable=unaffordable))
        for won, weight in zip(ends, stage.odds.weights, strict=True):
            if (featured := featured_stage(self.version, self.draw, stage, won)) and featured_wins(featured):
                rolls[featured] += weight
            else:
                weights[won] += weight
        kept = {won: Fraction(weight, stage.odds.total) for won, weight in weights.items() if weight}
        replaced = [(Fraction(n, stage.odds.total), featured_wins(featured)) for featured, n in rolls.items()]
        return _mix((Fraction(1), kept), *replaced) if replaced else kept

    def _resolve(self, picker: Picker, prize: Prize, unaffordable: Collection[str]) -> Prize:
        context = RuleContext(self.draw, picker, prize, self._in_stock)
        return resolve(self.version, context, lambda award_id: award_id not in unaffordable)[0]

    def _in_stock(self, award_id: str) -> bool:
        return award_id not in self.stock or self.stock[award_id].available > 0

    @property
    def _is_blacklisted(self) -> bool:
        return self.draw.blacklisted and self.version.plan.blacklist_prize is not None

    @cached_property
    def _budget_cases(self) -> dict[frozenset[str], Fraction]:
        return budget_cases(self.version.payouts, self.budget_left)

    @cached_property
    def _never_affordable(self) -> frozenset[str]:
        return frozenset.intersection(*self._budget_cases)


def _mix(*parts: tuple[Fraction, Shares]) -> Shares:
    mixed: Shares = {}
    for chance, shares in parts:
        for prize, share in shares.items() if chance else ():
            mixed[prize] = mixed.get(prize, 0) + chance * share
    return mixed

"""Deciding one draw: pick a candidate prize, run its rule tree, then check the budget."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from windfall.raffle.domain.draws import Decision, Draw, InStock, Picker, Prize, RuleState, WithinBudget
from windfall.raffle.domain.featured import featured_stage
from windfall.raffle.domain.odds import roll
from windfall.raffle.domain.rules.base import RuleContext
from windfall.raffle.domain.stages import Stage, stages
from windfall.raffle.domain.versions import Plan, Version
from windfall.raffle.domain.win_counts import count_win

CanPay = Callable[[str], bool]


class Pick(NamedTuple):
    picker: Picker
    candidate: Prize
    won: Prize
    failed_rules: tuple[str, ...]


def decide(
    version: Version, draw: Draw, in_stock: InStock, within_budget: WithinBudget | None = None
) -> Decision:
    sold_out: dict[str, None] = {}  # both are ordered sets
    over_budget: dict[str, None] = {}

    def check_stock(award_id: str) -> bool:
        if not (available := in_stock(award_id)):
            sold_out[award_id] = None
        return available

    def check_budget(award_id: str) -> bool:
        if within_budget is None or not (amount := _roll_amount(version, draw, award_id)):
            return True
        if not (affordable := within_budget(award_id, amount)):
            over_budget[award_id] = None
        return affordable

    picker, candidate, won, failed_rules = _pick(
        version, draw, stages(version, draw), check_stock, check_budget
    )
    amount, refusals = _roll_amount(version, draw, won.award_id), (tuple(sold_out), tuple(over_budget))
    return Decision(won.id, won.award_id, amount, picker, candidate.id, failed_rules, won.limited, *refusals)


def _pick(version: Version, draw: Draw, to_try: Iterator[Stage], in_stock: InStock, can_pay: CanPay) -> Pick:
    """The result of the first of these stages that gives one. The last always does."""
    while (stage := next(to_try)).pity:
        if not stage.pity.is_due(version.seed, draw):
            continue
        # Deciding the draw without the pity first leaves the rates of the better awards as they are.
        without = _pick(version, draw, to_try, in_stock, can_pay) if stage.pity.also_reset_by else None
        if without and without.won.award_id in stage.pity.also_reset_by:
            return without._replace(picker=Picker.PITY)
        if picked := _try_stage(version, draw, stage, in_stock, can_pay) or without:
            return picked
    picked = _try_stage(version, draw, stage, in_stock, can_pay)
    assert picked
    return picked


def _try_stage(version: Version, draw: Draw, stage: Stage, in_stock: InStock, can_pay: CanPay) -> Pick | None:
    for candidate in _candidates(version, draw, stage):
        won, failed_rules = resolve(version, RuleContext(draw, stage.picker, candidate, in_stock), can_pay)
        if stage.pity is None or won.award_id in stage.award_ids:
            featured = version.plan.featuring and featured_stage(version, draw, stage, won)
            if featured and (instead := _try_stage(version, draw, featured, in_stock, can_pay)):
                won = instead.won
            return Pick(stage.picker, candidate, won, failed_rules)
    return None


def resolve(version: Version, context: RuleContext, can_pay: CanPay) -> tuple[Prize, tuple[str, ...]]:
    """What becomes of a candidate, and the names of the rules that failed on the way."""
    plan, tree = version.plan, context.prize.tree
    failed_rules = () if tree is None else plan.trees[tree].evaluate(context)
    for prize in (context.prize, None if context.picker is Picker.BLACKLIST else plan.fallback):
        if prize and can_pay(prize.award_id):
            return prize, failed_rules
    return version.empty_prize, failed_rules


def next_state(plan: Plan, state: RuleState, picker: Picker, award_id: str, day: str) -> RuleState:
    """The rule state after a draw. It needs no seed, so a user can work it out before the reveal."""
    periods = plan.counted_wins.get(award_id, ())
    if picker is Picker.BLACKLIST or not (plan.pity or periods):
        return state
    counters = dict(state)
    for pity in plan.pity:
        pity.count_draw(counters, award_id)
    count_win(counters, award_id, periods, day)
    return counters


def _candidates(version: Version, draw: Draw, stage: Stage) -> Iterable[Prize]:
    """A pity goes on to its other prizes if the one that it rolls can't be won."""
    first = stage.odds.pick(roll(version.seed, stage.label, draw, stage.odds.total))
    return dict.fromkeys((first, *stage.odds.choices)) if stage.pity else (first,)


def _roll_amount(version: Version, draw: Draw, award_id: str) -> int:
    payout = version.payouts.get(award_id)
    return payout.min_amount + roll(version.seed, "amount", draw, payout.span) if payout else 0

"""Deciding one draw: pick a candidate prize, run its rule tree, then check the budget."""

from collections.abc import Iterator
from typing import NamedTuple

from windfall.strategy.domain.draws import Decision, Draw, InStock, Picker, Prize, RuleState, WithinBudget
from windfall.strategy.domain.odds import Odds, roll
from windfall.strategy.domain.rules.base import RuleContext, wins_counter
from windfall.strategy.domain.versions import Plan, Version


class Candidate(NamedTuple):
    picker: Picker
    prize: Prize
    required_award_ids: tuple[str, ...] = ()  # if it ends in any other award, the next candidate is tried


def decide(
    version: Version, draw: Draw, in_stock: InStock, within_budget: WithinBudget | None = None
) -> Decision:
    plan = version.plan
    sold_out: dict[str, None] = {}  # both are ordered sets
    over_budget: dict[str, None] = {}

    def check_stock(award_id: str) -> bool:
        if not (available := in_stock(award_id)):
            sold_out[award_id] = None
        return available

    for picker, candidate, required_award_ids in _candidates(version, draw):
        context = RuleContext(draw, picker, candidate, check_stock)
        failed_rules = () if candidate.tree is None else plan.trees[candidate.tree].evaluate(context)
        fallback = None if picker is Picker.BLACKLIST else plan.fallback
        for won in filter(None, (context.prize, fallback, version.empty_prize)):
            amount = _roll_amount(version, draw, won.award_id)
            if not (amount and within_budget) or within_budget(won.award_id, amount):
                break
            over_budget[won.award_id] = None
        if not required_award_ids or won.award_id in required_award_ids:
            break
    refusals = tuple(sold_out), tuple(over_budget)
    return Decision(won.id, won.award_id, amount, picker, candidate.id, failed_rules, won.limited, *refusals)


def next_state(plan: Plan, state: RuleState, picker: Picker, award_id: str) -> RuleState:
    """The rule state after a draw. It needs no seed, so a user can work it out before the reveal."""
    counted = award_id in plan.counted_award_ids
    if picker is Picker.BLACKLIST or not (plan.pity or counted):
        return state
    counters = dict(state)
    for pity in plan.pity:
        counters[pity.counter] = 0 if award_id in pity.award_ids else pity.draws_since_win(state) + 1
    if counted:
        counters[wins_counter(award_id)] = state.get(wins_counter(award_id), 0) + 1
    return counters


def _candidates(version: Version, draw: Draw) -> Iterator[Candidate]:
    """In order: the blacklist, pity, milestones and the ordinary odds. Only pity's can be passed over."""
    if draw.blacklisted and version.plan.blacklist_prize:
        yield Candidate(Picker.BLACKLIST, version.plan.blacklist_prize)
    for pity, odds in version.pity_odds:
        if pity.is_due(version.seed, draw):
            first = _roll_prize(odds, version, draw, f"pity-prize:{pity.id}")
            for prize in dict.fromkeys((first, *odds.choices)):
                yield Candidate(Picker.PITY, prize, pity.award_ids)
    for milestone, odds in version.milestone_odds:
        if milestone.is_due(draw.number):
            yield Candidate(Picker.MILESTONE, _roll_prize(odds, version, draw, "prize"))
    yield Candidate(Picker.ODDS, _roll_prize(version.odds, version, draw, "prize"))


def _roll_prize(odds: Odds[Prize], version: Version, draw: Draw, label: str) -> Prize:
    return odds.pick(roll(version.seed, label, draw, odds.total))


def _roll_amount(version: Version, draw: Draw, award_id: str) -> int:
    payout = version.payouts.get(award_id)
    if payout is None:
        return 0
    return payout.min_amount + roll(version.seed, "amount", draw, payout.max_amount - payout.min_amount + 1)

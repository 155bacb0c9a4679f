"""One draw from end to end: the chain picks, a tree judges, and the budget has the last word."""

from windfall.strategy.domain.chain import candidates
from windfall.strategy.domain.draws import Affords, Draw, InStock, Picker, Result, RuleState
from windfall.strategy.domain.rolls import roll
from windfall.strategy.domain.rules import Trial
from windfall.strategy.domain.rules.max_wins import wins_counter
from windfall.strategy.domain.versions import Plan, Version


def decide(version: Version, draw: Draw, in_stock: InStock, affords: Affords | None = None) -> Result:
    sold_out: dict[str, None] = {}
    over_budget: dict[str, None] = {}

    def ask(award_id: str) -> bool:
        if not (answer := in_stock(award_id)):
            sold_out[award_id] = None
        return answer

    for picker, candidate, only_if in candidates(version, draw):
        trial = Trial(draw, picker, candidate, ask)
        failed = judge(version.plan, trial)
        fallback = None if picker is Picker.BLACKLIST else version.plan.fallback
        for won in filter(None, (trial.prize, fallback, version.blank)):
            amount = _amount(version, draw, won.award_id)
            if not (amount and affords) or affords(won.award_id, amount):
                break
            over_budget[won.award_id] = None
        if not only_if or won.award_id in only_if:
            break
    refusals = tuple(sold_out), tuple(over_budget)
    return Result(won.id, won.award_id, amount, picker, candidate.id, failed, won.limited, *refusals)


def judge(plan: Plan, trial: Trial) -> tuple[str, ...]:
    return () if trial.prize.tree is None else plan.trees[trial.prize.tree].judge(trial)


def remember(plan: Plan, state: RuleState, picker: Picker, award_id: str) -> RuleState:
    """The state after a draw. It needs no seed, so anyone can follow it."""
    capped = award_id in plan.capped_award_ids
    if picker is Picker.BLACKLIST or not (plan.pity or capped):
        return state
    counters = dict(state)
    for pity in plan.pity:
        counters[pity.counter] = 0 if award_id in pity.award_ids else pity.dry_draws(state) + 1
    if capped:
        counters[wins_counter(award_id)] = state.get(wins_counter(award_id), 0) + 1
    return counters


def _amount(version: Version, draw: Draw, award_id: str) -> int:
    payout = version.payouts.get(award_id)
    if payout is None:
        return 0
    return payout.least + roll(version.seed, "amount", draw, payout.most - payout.least + 1)

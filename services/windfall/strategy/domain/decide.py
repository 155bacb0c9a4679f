"""One draw from end to end: the chain picks, the tree judges, and a second roll sets the amount."""

from windfall.strategy.domain.chain import pick
from windfall.strategy.domain.draws import Draw, InStock, Result
from windfall.strategy.domain.rolls import roll
from windfall.strategy.domain.trial import Trial
from windfall.strategy.domain.versions import Version


def decide(version: Version, draw: Draw, in_stock: InStock) -> Result:
    picker, candidate = pick(version, draw)
    trial = Trial(draw, picker, candidate, in_stock)
    failed_rules = version.plan.tree.judge(trial)
    won = trial.prize
    amount = _amount(version, draw, won.award_id)
    return Result(won.id, won.award_id, amount, picker, candidate.id, failed_rules, won.limited)


def _amount(version: Version, draw: Draw, award_id: str) -> int:
    payout = version.payouts.get(award_id)
    if payout is None:
        return 0
    return payout.least + roll(version.seed, "amount", draw, payout.most - payout.least + 1)

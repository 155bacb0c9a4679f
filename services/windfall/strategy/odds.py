"""GetOdds: a version's odds as declared, as stock leaves them now, and as its draws came out."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from windfall.api.activity.v1.activity_pb2 import DrawCount
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import timestamp
from windfall.store import View
from windfall.strategy.domain.decide import judge
from windfall.strategy.domain.design.written import MAX_COUNT
from windfall.strategy.domain.draws import Draw, Picker, RuleState
from windfall.strategy.domain.pity import Pity
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rates import format_rate
from windfall.strategy.domain.rules import MaxWins, Trial, Unlock
from windfall.strategy.domain.versions import Plan, commitment
from windfall.strategy.editions import Edition
from windfall.strategy.tables import Stock, stock
from windfall.values import Micros


def stock_of(edition: Edition, view: View) -> dict[str, Stock]:
    view.load(stock, edition.stock_keys)
    return {key[1]: view.one(stock, key) for key in edition.stock_keys}


def odds_message(
    edition: Edition, strategy: pb.Strategy, stocks: Mapping[str, Stock], state: RuleState, now: Micros
) -> pb.GetOddsResponse:
    plan = edition.version.plan
    written = {prize.id: prize for prize in strategy.prizes}
    weights_now = _weights_now(plan, stocks, now)

    def show(prize: Prize) -> pb.PrizeOdds:
        display = written.get(prize.id, pb.Prize())  # the strategy may have changed since this version
        rules = plan.conditions(prize)
        trial = Trial(Draw("", "", 0, state=state), Picker.ODDS, prize, bool)
        message = pb.PrizeOdds(
            prize_id=prize.id,
            award=edition.awards[prize.award_id],
            weight=prize.weight,
            rate=format_rate(Fraction(prize.weight, plan.total_weight)),
            rate_now=format_rate(Fraction(weights_now[prize.id], plan.total_weight)),
            unlock_after=max((rule.after for rule in rules if isinstance(rule, Unlock)), default=0),
            capped=any(isinstance(rule, MaxWins) and not rule.passes(trial) for rule in rules),
            availability=pb.AVAILABILITY_AVAILABLE,
            description=display.description,
            image=display.image,
            metadata=display.metadata,
        )
        if row := stocks.get(prize.award_id):
            message.MergeFrom(_stock_message(row, now))
        return message

    return pb.GetOddsResponse(
        version=edition.number,
        create_time=timestamp(edition.created_at),
        commitment=commitment(edition.version.seed),
        total_weight=plan.total_weight,
        prizes=map(show, plan.prizes),
        consolations=map(show, plan.consolations),
        milestones=[pb.Milestone(award_ids=m.award_ids, **{m.when: m.number}) for m in plan.milestones],
        pity=[_progress(pity, state) for pity in plan.pity],
        fallback=edition.awards[plan.fallback.award_id] if plan.fallback else None,
    )


def observe(odds: pb.GetOddsResponse, counts: list[DrawCount]) -> None:
    picked: Counter[str] = Counter()
    won: Counter[str] = Counter()
    for count in counts:
        won[count.prize_id] += count.draws
        picked[count.candidate_prize_id] += count.draws if count.picker == pb.PICKER_ODDS else 0
    odds.draws, odds.ordinary_draws = won.total(), picked.total()
    for prize in (*odds.prizes, *odds.consolations):
        expected = odds.ordinary_draws * prize.weight / odds.total_weight
        prize.observed.CopyFrom(
            pb.Observed(picked=picked[prize.prize_id], expected=expected, won=won[prize.prize_id])
        )


def _weights_now(plan: Plan, stocks: Mapping[str, Stock], now: Micros) -> Counter[str]:
    weights: Counter[str] = Counter()
    unhindered = Draw("", "", 0, earlier_today=MAX_COUNT)
    for prize in plan.prizes:
        trial = Trial(unhindered, Picker.ODDS, prize, lambda award: stocks[award].available(now) != 0)
        judge(plan, trial)
        weights[trial.prize.id] += prize.weight
    return weights


def _stock_message(row: Stock, now: Micros) -> pb.PrizeOdds:
    if row.supply is None:
        return pb.PrizeOdds()
    available = row.available(now)
    lacking = pb.AVAILABILITY_UNRELEASED if row.left else pb.AVAILABILITY_SOLD_OUT
    return pb.PrizeOdds(
        stock=row.total,
        stock_left=row.left,
        stock_available=available,
        availability=pb.AVAILABILITY_AVAILABLE if available else lacking,
        next_release_time=timestamp(row.supply.next_release(now)),
    )


def _progress(pity: Pity, state: RuleState) -> pb.PityProgress:
    terms = pb.Pity(
        id=pity.id,
        award_ids=pity.award_ids,
        within=pity.within,
        soft_from=pity.soft_from,
        soft_step=pity.soft_step,
    )
    dry = pity.dry_draws(state)
    return pb.PityProgress(pity=terms, dry_draws=dry, draws_to_go=max(pity.certain_at - dry, 1))

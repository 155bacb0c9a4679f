"""Building GetOdds' response: the odds as declared, as stock leaves them now, and as the draws came out."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from windfall.api.activity.v1.activity_pb2 import DrawCount
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import timestamp
from windfall.strategy.domain.draws import Draw, Picker, Prize, RuleState
from windfall.strategy.domain.guarantees import Pity
from windfall.strategy.domain.rates import format_rate
from windfall.strategy.domain.rules.base import RuleContext
from windfall.strategy.domain.rules.max_wins import MaxWinsRule
from windfall.strategy.domain.rules.unlock import UnlockRule
from windfall.strategy.domain.versions import Plan, commitment
from windfall.strategy.tables import StockRow
from windfall.strategy.versions.load import PublishedVersion
from windfall.values import Micros


def odds_response(
    published: PublishedVersion,
    strategy: pb.Strategy,
    stocks: Mapping[str, StockRow],
    state: RuleState,
    now: Micros,
) -> pb.GetOddsResponse:
    plan = published.version.plan
    displays = {prize.id: prize for prize in strategy.prizes}
    weights_now = _weights_now(plan, stocks, now)

    def prize_message(prize: Prize) -> pb.PrizeOdds:
        display = displays.get(prize.id, pb.Prize())  # the strategy may have changed since this version
        rules = plan.conditions(prize)
        context = RuleContext(Draw("", "", 0, state=state), Picker.ODDS, prize, in_stock=lambda _: True)
        message = pb.PrizeOdds(
            prize_id=prize.id,
            award=published.awards[prize.award_id],
            weight=prize.weight,
            rate=format_rate(Fraction(prize.weight, plan.total_weight)),
            rate_now=format_rate(Fraction(weights_now[prize.id], plan.total_weight)),
            unlock_after=max((rule.after for rule in rules if isinstance(rule, UnlockRule)), default=0),
            capped=any(isinstance(rule, MaxWinsRule) and not rule.passes(context) for rule in rules),
            availability=pb.AVAILABILITY_AVAILABLE,
            description=display.description,
            image=display.image,
            metadata=display.metadata,
        )
        if row := stocks.get(prize.award_id):
            message.MergeFrom(_stock_message(row, now))
        return message

    return pb.GetOddsResponse(
        version=published.number,
        create_time=timestamp(published.created_at),
        commitment=commitment(published.version.seed),
        total_weight=plan.total_weight,
        prizes=map(prize_message, plan.prizes),
        consolations=map(prize_message, plan.consolations),
        milestones=[pb.Milestone(award_ids=m.award_ids, **{m.when: m.number}) for m in plan.milestones],
        pity=[_pity_progress_message(pity, state) for pity in plan.pity],
        fallback=published.awards[plan.fallback.award_id] if plan.fallback else None,
    )


def add_observed_counts(odds: pb.GetOddsResponse, counts: list[DrawCount]) -> None:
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


def _weights_now(plan: Plan, stocks: Mapping[str, StockRow], now: Micros) -> Counter[str]:
    """Each prize's weight, after that of every sold-out prize has moved to the prize that replaces it."""

    def in_stock(award_id: str) -> bool:
        return stocks[award_id].available(now) != 0

    weights: Counter[str] = Counter()
    for prize in plan.prizes:
        won = prize if prize.tree is None else plan.trees[prize.tree].prize_by_stock_alone(prize, in_stock)
        weights[won.id] += prize.weight
    return weights


def _stock_message(row: StockRow, now: Micros) -> pb.PrizeOdds:
    if row.supply is None:
        return pb.PrizeOdds()
    available = row.available(now)
    why_unavailable = pb.AVAILABILITY_UNRELEASED if row.left else pb.AVAILABILITY_SOLD_OUT
    return pb.PrizeOdds(
        stock=row.total,
        stock_left=row.left,
        stock_available=available,
        availability=pb.AVAILABILITY_AVAILABLE if available else why_unavailable,
        next_release_time=timestamp(row.supply.next_release(now)),
    )


def _pity_progress_message(pity: Pity, state: RuleState) -> pb.PityProgress:
    definition = pb.Pity(
        id=pity.id,
        award_ids=pity.award_ids,
        within=pity.within,
        soft_from=pity.soft_from,
        soft_step=pity.soft_step,
    )
    draws = pity.draws_since_win(state)
    return pb.PityProgress(pity=definition, dry_draws=draws, draws_to_go=max(pity.certain_at - draws, 1))

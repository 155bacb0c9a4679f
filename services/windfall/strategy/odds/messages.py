"""Building GetOdds' response: the odds as declared, as they are now, and as the draws came out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from windfall.api.activity.v1.activity_pb2 import DrawCount
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.raffle.codec import NO_AWARD
from windfall.raffle.domain.draws import NOTHING, Availability, Picker, Prize, RuleState
from windfall.raffle.domain.guarantees import Pity
from windfall.raffle.domain.rates import format_rate
from windfall.raffle.domain.rules.base import RuleContext
from windfall.raffle.domain.rules.max_wins import MaxWinsRule
from windfall.raffle.domain.rules.unlock import UnlockRule
from windfall.raffle.domain.versions import commitment
from windfall.raffle.published import PublishedVersion
from windfall.rpc import timestamp
from windfall.strategy.domain.availability import Outlook
from windfall.strategy.domain.promises import Promise, promises
from windfall.strategy.odds.outlook import OddsQuery
from windfall.strategy.tables import StockRow
from windfall.values import Micros
from windfall.values.sizes import MAX_RESPONSE_BYTES

# A guarantee outlasts a pause, but not these.
_NO_MORE_DRAWS = ("closed", "ended")
_NUMBERS = {each: pb.Availability.Value(f"AVAILABILITY_{each.name}") for each in Availability}


@dataclass(frozen=True)
class OddsMessages:
    published: PublishedVersion
    strategy: pb.Strategy
    query: OddsQuery
    outlook: Outlook
    stocks: Mapping[str, StockRow]
    state: RuleState
    now: Micros

    def response(self, *, awards_once: bool) -> pb.GetOddsResponse:
        plan, awards, response = self.published.version.plan, self.published.awards, self.without_prizes()
        response.prizes.extend(map(self._prize, plan.prizes, self._awards_of_prizes(once=awards_once)))
        for prize in plan.consolations + [NOTHING] * (NOTHING.id in self._rates):
            response.consolations.append(self._prize(prize, awards.get(prize.award_id, NO_AWARD)))
        if plan.fallback:
            response.fallback.CopyFrom(awards[plan.fallback.award_id])
        return response

    def without_prizes(self) -> pb.GetOddsResponse:
        version = self.published.version
        plan = version.plan
        draws_left = 0 if self.query.why_no_draws in _NO_MORE_DRAWS else self.query.cap_left
        pity, milestones = promises(self.outlook, self.state, draws_left)
        return pb.GetOddsResponse(
            version=self.published.number,
            create_time=timestamp(self.published.created_at),
            commitment=commitment(version.seed),
            rules_commitment=self.published.rules_commitment,
            total_weight=plan.total_weight,
            milestones=[pb.Milestone(award_ids=m.award_ids, **{m.when: m.number}) for m in plan.milestones],
            milestone_availability=[_NUMBERS[each.availability] for each in milestones],
            pity=[_pity_message(*each, self.state) for each in zip(plan.pity, pity, strict=True)],
            why_no_draws=self.query.why_no_draws,
            nothing_left=self.outlook.has_nothing_left(self.query.daily_limit, self.query.last_day),
        )

    @cached_property
    def _rates(self) -> dict[str, Fraction]:
        return {} if self.query.why_no_draws else self.outlook.rates(ordinary=self.query.ordinary)

    @cached_property
    def _displays(self) -> dict[str, pb.Prize]:
        return {prize.id: prize for prize in self.strategy.prizes}

    def _awards_of_prizes(self, *, once: bool) -> Iterator[Award]:
        """A thousand prizes can share one large award, which must then be sent only once."""
        awards, seen = self.published.awards, set()
        ids = [prize.award_id for prize in self.published.version.plan.prizes]
        repeats = sum(awards[id].ByteSize() * (count - 1) for id, count in Counter(ids).items() if count > 1)
        size = self.published.stored_bytes + self.strategy.ByteSize() + repeats
        for id in ids:
            yield Award(id=id) if id in seen else awards[id]
            if once or size > MAX_RESPONSE_BYTES:
                seen.add(id)

    def _prize(self, prize: Prize, award: Award) -> pb.PrizeOdds:
        plan = self.published.version.plan
        display = self._displays.get(prize.id, pb.Prize())  # the strategy may have changed since this version
        rules = plan.conditions(prize)
        context = RuleContext(self.query.draw._replace(state=self.state), Picker.ODDS, prize, lambda _: True)
        availability = Availability.AVAILABLE if prize.id in self._rates else self.outlook.of_prize(prize)
        if self.query.why_no_draws and availability is Availability.AVAILABLE:
            availability = Availability.NO_DRAWS
        message = pb.PrizeOdds(
            prize_id=prize.id,
            award=award,
            weight=prize.weight,
            rate=format_rate(Fraction(prize.weight, plan.total_weight)),
            rate_now=format_rate(self._rates.get(prize.id, Fraction(0))),
            unlock_after=max((rule.after for rule in rules if isinstance(rule, UnlockRule)), default=0),
            capped=any(isinstance(rule, MaxWinsRule) and not rule.passes(context) for rule in rules),
            availability=_NUMBERS[availability],
            description=display.description,
            image=display.image,
            metadata=display.metadata,
        )
        if row := self.stocks.get(prize.award_id):
            message.MergeFrom(_stock_message(row, self.now))
        return message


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


def _pity_message(pity: Pity, promise: Promise, state: RuleState) -> pb.PityProgress:
    definition = pb.Pity(
        id=pity.id,
        award_ids=pity.award_ids,
        within=pity.within,
        soft_from=pity.soft_from,
        soft_step=pity.soft_step,
        featured_award_ids=pity.featured,
        also_reset_by_award_ids=pity.also_reset_by,
    )
    return pb.PityProgress(
        pity=definition,
        dry_draws=pity.draws_since_win(state),
        draws_to_go=promise.draws_to_go,
        featured_next=promise.featured_next,
        availability=_NUMBERS[promise.availability],
    )


def _stock_message(row: StockRow, now: Micros) -> pb.PrizeOdds:
    if row.supply is None:
        return pb.PrizeOdds()
    return pb.PrizeOdds(
        stock_id="" if row.strategy_id else row.award_id,
        stock=row.total,
        stock_left=row.left,
        stock_available=row.available(now),
        next_release_time=timestamp(row.supply.next_release(now)),
    )

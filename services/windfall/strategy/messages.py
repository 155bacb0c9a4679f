"""What the service knows, as protobuf."""

import json
from collections.abc import Mapping
from fractions import Fraction

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.errors import Outcome, WindfallError
from windfall.rpc import timestamp
from windfall.strategy.domain.draws import Picker, Result, RuleState
from windfall.strategy.domain.rates import REST, format_rate
from windfall.strategy.domain.versions import Plan
from windfall.strategy.editions import Edition
from windfall.strategy.roll import Rolled
from windfall.strategy.tables import Stock
from windfall.wire import to_error_message

_PICKERS = {picker: pb.Picker.Value(f"PICKER_{picker.name}") for picker in Picker}


def normalise(strategy: pb.Strategy, plan: Plan) -> None:
    """Fill in the defaults, and spell everything one way, so that equal strategies are equal messages."""
    for written, prize in zip(strategy.prizes, plan.prizes, strict=True):
        written.id = prize.id
        if written.rate not in ("", REST):
            written.rate = format_rate(Fraction(prize.weight, plan.total_weight))
    strategy.milestones.sort(key=lambda milestone: milestone.at)
    strategy.blacklist_award_id = strategy.blacklist_award_id or strategy.fallback_award_id


def odds_message(edition: Edition, strategy: pb.Strategy, stock: Mapping[str, Stock]) -> pb.GetOddsResponse:
    plan = edition.version.plan
    odds = pb.GetOddsResponse(
        version=edition.number,
        create_time=timestamp(edition.created_at),
        total_weight=plan.total_weight,
        milestones=[pb.Milestone(at=each.at, award_ids=each.award_ids) for each in plan.milestones],
        fallback=edition.awards[plan.fallback.award_id] if plan.fallback else None,
    )
    written = {prize.id: prize for prize in strategy.prizes}
    for prize in plan.prizes:
        display = written.get(prize.id, pb.Prize())  # a put may have come between the two reads
        row = stock.get(prize.award_id)
        odds.prizes.add(
            prize_id=prize.id,
            award=edition.awards[prize.award_id],
            weight=prize.weight,
            rate=format_rate(Fraction(prize.weight, plan.total_weight)),
            stock=row.total if row else None,
            stock_left=row.left if row else None,
            unlock_after=prize.unlock_after,
            description=display.description,
            image=display.image,
            metadata=display.metadata,
        )
    return odds


def result_message(outcome: Outcome[Rolled]) -> pb.BatchRollResponse.Result:
    if isinstance(outcome, WindfallError):
        return pb.BatchRollResponse.Result(error=to_error_message(outcome))
    edition, first, decided = outcome
    rolls = [
        _roll(edition, result, today) for today, result in enumerate(decided.results, first.earlier_today)
    ]
    return pb.BatchRollResponse.Result(
        response=pb.RollResponse(rolls=rolls, rule_state=_state(decided.state))
    )


def _roll(edition: Edition, result: Result, earlier_today: int) -> pb.Roll:
    award = edition.terms[result.award_id]
    decision = pb.Decision(
        picker=_PICKERS[result.picker],
        candidate_prize_id=result.candidate_id,
        failed_rules=result.failed_rules,
        stock_taken=result.stock_taken,
        earlier_draws_today=earlier_today,
    )
    return pb.Roll(
        prize_id=result.prize_id, award=award, unit=award.credit.unit, amount=result.amount, decision=decision
    )


def _state(state: RuleState) -> bytes:
    return json.dumps(dict(state), ensure_ascii=False, separators=(",", ":")).encode() if state else b""

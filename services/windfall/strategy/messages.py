"""What the service knows, as protobuf."""

from fractions import Fraction

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import timestamp
from windfall.strategy.codec import decision_message, write_state
from windfall.strategy.domain.draws import Result
from windfall.strategy.domain.rates import REST, format_rate
from windfall.strategy.domain.versions import Plan, commitment
from windfall.strategy.editions import Edition
from windfall.strategy.roll import Rolled
from windfall.strategy.tables import Reveal, VersionRow


def normalise(strategy: pb.Strategy, plan: Plan, default_zone: str) -> None:
    """Fill in the defaults, and spell everything one way, so that equal strategies are equal messages."""
    for written, prize in zip(strategy.prizes, plan.prizes, strict=True):
        written.id = prize.id
        if written.rate not in ("", REST):
            written.rate = format_rate(Fraction(prize.weight, plan.total_weight))
        if written.HasField("release"):
            release = written.release
            release.timezone = (release.timezone or default_zone) if release.daily else ""
    for guarantee, pity in zip(strategy.pity, plan.pity, strict=True):
        guarantee.id, guarantee.soft_step = pity.id, pity.soft_step
    strategy.milestones.sort(key=lambda each: (each.from_draw, each.every, each.at))
    strategy.blacklist_award_id = strategy.blacklist_award_id or strategy.fallback_award_id


def version_message(row: VersionRow, reveal: Reveal | None) -> pb.Version:
    return pb.Version(
        strategy_id=row.strategy_id,
        version=row.version,
        commitment=commitment(row.seed),
        seed=row.seed.hex() if reveal else "",
        create_time=timestamp(row.created_at),
        retire_time=timestamp(row.retired_at),
        reveal_time=timestamp(reveal.created_at if reveal else None),
    )


def roll_response(rolled: Rolled) -> pb.RollResponse:
    edition, first, decided = rolled
    rolls = [
        _roll(edition, result, today) for today, result in enumerate(decided.results, first.earlier_today)
    ]
    return pb.RollResponse(rolls=rolls, rule_state=write_state(decided.state))


def _roll(edition: Edition, result: Result, earlier_today: int) -> pb.Roll:
    award = edition.terms[result.award_id]
    decision = decision_message(result, earlier_today)
    return pb.Roll(
        prize_id=result.prize_id, award=award, unit=award.credit.unit, amount=result.amount, decision=decision
    )

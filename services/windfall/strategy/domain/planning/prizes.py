"""Checking and planning prizes: their weights and their stock."""

from collections.abc import Sequence

from windfall.raffle.domain.draws import MAX_COUNT, Prize
from windfall.raffle.domain.rates import to_weights
from windfall.raffle.domain.release import pace_problem
from windfall.strategy.domain.planning.specs import MAX_PRIZES, MAX_STOCK, PrizeSpec, invalid


def plan_prizes(specs: Sequence[PrizeSpec]) -> list[Prize]:
    if not 1 <= len(specs) <= MAX_PRIZES:
        raise invalid("prizes", f"must have 1 to {MAX_PRIZES:,} prizes")
    weights = to_weights([spec.chance for spec in specs], "strategy.prizes")
    prizes: dict[str, Prize] = {}
    first_of_award: dict[str, PrizeSpec] = {}
    for index, (spec, weight) in enumerate(zip(specs, weights, strict=True)):
        field = f"prizes[{index}]"
        if spec.id in prizes:
            raise invalid(f"{field}.id", f"{spec.id!r} is the id of an earlier prize; give each its own")
        _check_supply(spec, first_of_award.setdefault(spec.award_id, spec), field)
        if not 0 <= spec.unlock_after <= MAX_COUNT:
            raise invalid(f"{field}.unlock_after", f"must be from 0 to {MAX_COUNT:,}")
        prizes[spec.id] = Prize(spec.id, spec.award_id, weight, limited=spec.is_limited)
    return list(prizes.values())


def prize_for(award_id: str, prizes: Sequence[Prize], field: str) -> Prize:
    """The prize for an award that a rule gives: its first prize, or a new one if it has none."""
    for prize in prizes:
        if prize.award_id == award_id:
            return Prize(prize.id, award_id, limited=prize.limited)
    if any(prize.id == award_id for prize in prizes):
        raise invalid(field, f"{award_id!r} is also the id of another award's prize; rename that prize")
    return Prize(award_id, award_id)


def _check_supply(spec: PrizeSpec, first: PrizeSpec, field: str) -> None:
    if not 0 <= (spec.stock or 0) <= MAX_STOCK:
        raise invalid(f"{field}.stock", "must be from 0 to 10^15")
    if spec.stock_id and (spec.stock is not None or spec.release):
        raise invalid(f"{field}.stock_id", "takes the place of the prize's own stock and release")
    for key in ("stock", "release", "stock_id"):
        if getattr(spec, key) != getattr(first, key):
            raise invalid(f"{field}.{key}", f"must be the same for every prize of award {spec.award_id!r}")
    if problem := pace_problem(spec.stock, spec.release):
        raise invalid(f"{field}.{problem[0]}", problem[1])

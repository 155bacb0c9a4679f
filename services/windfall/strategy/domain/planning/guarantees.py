"""Checking and planning milestones and pity."""

from collections.abc import Sequence
from fractions import Fraction
from operator import attrgetter

from windfall.raffle.domain.draws import MAX_DRAW_NUMBER, Prize
from windfall.raffle.domain.guarantees import Milestone, Pity
from windfall.raffle.domain.rates import MAX_TOTAL_WEIGHT, format_rate, parse_rate
from windfall.strategy.domain.planning.specs import MAX_MILESTONES, PitySpec, check_among, invalid


def plan_milestones(milestones: Sequence[Milestone], prizes: Sequence[Prize]) -> tuple[Milestone, ...]:
    if len(milestones) > MAX_MILESTONES:
        raise invalid("milestones", f"must have at most {MAX_MILESTONES} milestones")
    for index, milestone in enumerate(milestones):
        field = f"milestones[{index}]"
        if not 1 <= milestone.number <= MAX_DRAW_NUMBER:
            raise invalid(f"{field}.{milestone.when}", "must be from 1 to 10^15")
        if any(other.precedence == milestone.precedence for other in milestones[:index]):
            raise invalid(f"{field}.{milestone.when}", f"is {milestone.number} in an earlier milestone too")
        _check_award_ids(milestone.award_ids, prizes, f"{field}.award_ids")
    return tuple(sorted(milestones, key=attrgetter("precedence")))


def plan_pity(specs: Sequence[PitySpec], prizes: Sequence[Prize]) -> tuple[Pity, ...]:
    planned: dict[str, Pity] = {}
    for index, each in enumerate(specs):
        field = f"pity[{index}]"
        if each.id in planned:
            raise invalid(f"{field}.id", f"{each.id!r} is the id of an earlier pity; give each its own")
        _check_award_ids(each.award_ids, prizes, f"{field}.award_ids")
        check_among(each.featured, each.award_ids, f"{field}.featured_award_ids", "is not one of its awards")
        others = {prize.award_id for prize in prizes}.difference(each.award_ids)
        problem = "must be the award of a prize, and not one of the pity's own"
        check_among(each.also_reset_by, others, f"{field}.also_reset_by_award_ids", problem)
        if bool(each.soft_from) != bool(each.soft_step):
            given, missing = ("soft_from", "soft_step") if each.soft_from else ("soft_step", "soft_from")
            raise invalid(f"{field}.{missing}", f"is required with {given}")
        if not (each.within or each.soft_from):
            raise invalid(f"{field}.within", "is required, unless there is soft_from")
        if 0 < each.within <= each.soft_from:
            raise invalid(f"{field}.soft_from", "must come before within")
        soft = _soft_pity(each, prizes, f"{field}.soft_step") if each.soft_from else ("", 0, 1)
        planned[each.id] = Pity(
            each.id, each.award_ids, each.within, each.soft_from, *soft, each.featured, each.also_reset_by
        )
    return tuple(planned.values())


def _soft_pity(spec: PitySpec, prizes: Sequence[Prize], field: str) -> tuple[str, int, int]:
    """The `soft_step`, `rise` and `out_of` of a Pity."""
    step = parse_rate(spec.soft_step, f"strategy.{field}")
    if not step:
        raise invalid(field, "must be more than 0")
    others = sum(prize.weight for prize in prizes if prize.award_id not in spec.award_ids)
    rise = min(step * sum(prize.weight for prize in prizes) / others, Fraction(1)) if others else Fraction(1)
    if rise.denominator > MAX_TOTAL_WEIGHT:
        raise invalid(field, "is too fine beside the prizes' rates; round one or the other")
    return format_rate(step), rise.numerator, rise.denominator


def _check_award_ids(award_ids: Sequence[str], prizes: Sequence[Prize], field: str) -> None:
    if not award_ids:
        raise invalid(field, "must name at least one award")
    check_among(award_ids, (prize.award_id for prize in prizes), field, "is not the award of any prize")

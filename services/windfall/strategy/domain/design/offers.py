"""Prizes: their weights and their stock."""

from collections.abc import Sequence

from windfall.strategy.domain.design.written import MAX_COUNT, MAX_PRIZES, MAX_STOCK, Offer, refuse
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rates import weigh
from windfall.strategy.domain.release import Daily


def plan_prizes(offers: Sequence[Offer]) -> list[Prize]:
    if not 1 <= len(offers) <= MAX_PRIZES:
        raise refuse("prizes", f"must have 1 to {MAX_PRIZES:,} prizes")
    weights = weigh([offer.chance for offer in offers], "strategy.prizes")
    prizes: dict[str, Prize] = {}
    first_of_award: dict[str, Offer] = {}
    for index, (offer, weight) in enumerate(zip(offers, weights, strict=True)):
        field = f"prizes[{index}]"
        if offer.id in prizes:
            raise refuse(f"{field}.id", f"{offer.id!r} is the id of an earlier prize; give each its own")
        _check_supply(offer, first_of_award.setdefault(offer.award_id, offer), field)
        if not 0 <= offer.unlock_after <= MAX_COUNT:
            raise refuse(f"{field}.unlock_after", f"must be from 0 to {MAX_COUNT:,}")
        prizes[offer.id] = Prize(offer.id, offer.award_id, weight, limited=offer.stock is not None)
    return list(prizes.values())


def prize_for(award_id: str, prizes: Sequence[Prize], field: str) -> Prize:
    """What a rule gives: the award's first prize, or one named after it if it has none."""
    for prize in prizes:
        if prize.award_id == award_id:
            return Prize(prize.id, award_id, limited=prize.limited)
    if any(prize.id == award_id for prize in prizes):
        raise refuse(field, f"{award_id!r} is also the id of another award's prize; rename that prize")
    return Prize(award_id, award_id)


def _check_supply(offer: Offer, first: Offer, field: str) -> None:
    if not 0 <= (offer.stock or 0) <= MAX_STOCK:
        raise refuse(f"{field}.stock", "must be from 0 to 10^15")
    for key in ("stock", "release"):
        if getattr(offer, key) != getattr(first, key):
            raise refuse(f"{field}.{key}", f"must be the same for every prize of award {offer.award_id!r}")
    if offer.release and offer.stock is None:
        raise refuse(f"{field}.release", "needs a stock to release")
    daily = offer.release.daily if isinstance(offer.release, Daily) else ()
    if daily[-1:] == (0,) and sum(daily) < (offer.stock or 0):
        problem = f"ends in 0 after {sum(daily):,} of {offer.stock:,}, so the rest would never be released"
        raise refuse(f"{field}.release.daily", problem)

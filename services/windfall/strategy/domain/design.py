"""From what an operator writes to a plan, refusing whatever could not be honoured at draw time."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from windfall.errors import InvalidArgument
from windfall.strategy.domain.milestones import Milestone
from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rates import Chance, weigh
from windfall.strategy.domain.tree import default_tree
from windfall.strategy.domain.versions import Plan

MAX_PRIZES = 1_000
MAX_MILESTONES = 100
MAX_STOCK = 10**15
MAX_UNLOCK_AFTER = 1_000_000
MAX_DRAW_NUMBER = 10**15


@dataclass(frozen=True, slots=True)
class Offer:
    """A prize as it was written."""

    id: str
    award_id: str
    chance: Chance
    stock: int | None = None
    unlock_after: int = 0


@dataclass(frozen=True, slots=True)
class Design:
    """A strategy as it was written. An award id is empty if none was named."""

    offers: Sequence[Offer]
    milestones: Sequence[Milestone] = ()
    fallback_award_id: str = ""
    blacklist_award_id: str = ""

    @property
    def stock(self) -> dict[str, int | None]:
        """Each award's lifetime total. None is no limit."""
        return {offer.award_id: offer.stock for offer in self.offers}


def draw_up(design: Design) -> Plan:
    prizes = _prizes(design.offers)
    fallback = _sure_prize(design.fallback_award_id, prizes, "fallback_award_id")
    if fallback is None and any(prize.limited or prize.unlock_after for prize in prizes):
        raise _refuse("fallback_award_id", "is required when a prize has stock or unlock_after")
    return Plan(
        prizes=prizes,
        milestones=_milestones(design.milestones, prizes),
        tree=default_tree(fallback),
        fallback=fallback,
        blacklist_prize=_sure_prize(design.blacklist_award_id, prizes, "blacklist_award_id") or fallback,
    )


def _prizes(offers: Sequence[Offer]) -> tuple[Prize, ...]:
    if not 1 <= len(offers) <= MAX_PRIZES:
        raise _refuse("prizes", f"must have 1 to {MAX_PRIZES:,} prizes")
    weights = weigh([offer.chance for offer in offers], "strategy.prizes")
    prizes: dict[str, Prize] = {}
    stock: dict[str, int | None] = {}
    for index, (offer, weight) in enumerate(zip(offers, weights, strict=True)):
        field = f"prizes[{index}]"
        if offer.id in prizes:
            raise _refuse(f"{field}.id", f"{offer.id!r} is the id of an earlier prize; give each its own")
        if not 0 <= (offer.stock or 0) <= MAX_STOCK:
            raise _refuse(f"{field}.stock", "must be from 0 to 10^15")
        if stock.setdefault(offer.award_id, offer.stock) != offer.stock:
            raise _refuse(f"{field}.stock", f"must be the same for every prize of award {offer.award_id!r}")
        if not 0 <= offer.unlock_after <= MAX_UNLOCK_AFTER:
            raise _refuse(f"{field}.unlock_after", f"must be from 0 to {MAX_UNLOCK_AFTER:,}")
        limited = offer.stock is not None
        prizes[offer.id] = Prize(offer.id, offer.award_id, weight, limited, offer.unlock_after)
    return tuple(prizes.values())


def _sure_prize(award_id: str, prizes: Sequence[Prize], field: str) -> Prize | None:
    """A prize that can always be given: the award's first, or one named after it if it has none."""
    if not award_id:
        return None
    for prize in prizes:
        if prize.award_id == award_id:
            if prize.limited:
                raise _refuse(field, f"award {award_id!r} has stock, so it could run out")
            return Prize(prize.id, award_id)
    if any(prize.id == award_id for prize in prizes):
        raise _refuse(field, f"{award_id!r} is also the id of another award's prize; rename that prize")
    return Prize(award_id, award_id)


def _milestones(milestones: Sequence[Milestone], prizes: Sequence[Prize]) -> tuple[Milestone, ...]:
    if len(milestones) > MAX_MILESTONES:
        raise _refuse("milestones", f"must have at most {MAX_MILESTONES} milestones")
    for index, milestone in enumerate(milestones):
        field = f"milestones[{index}]"
        if not 1 <= milestone.at <= MAX_DRAW_NUMBER:
            raise _refuse(f"{field}.at", "must be from 1 to 10^15")
        if any(earlier.at == milestone.at for earlier in milestones[:index]):
            raise _refuse(f"{field}.at", f"another milestone is at draw {milestone.at}")
        _check_awards(milestone.award_ids, prizes, f"{field}.award_ids")
    return tuple(sorted(milestones, key=attrgetter("at")))


def _check_awards(award_ids: Sequence[str], prizes: Sequence[Prize], field: str) -> None:
    if not award_ids:
        raise _refuse(field, "must name at least one award")
    unnamed = {prize.award_id for prize in prizes}
    for index, award_id in enumerate(award_ids):
        if award_id not in unnamed:
            problem = "is named twice" if award_id in award_ids[:index] else "is not the award of any prize"
            raise _refuse(f"{field}[{index}]", f"{award_id!r} {problem}")
        unnamed.remove(award_id)


def _refuse(field: str, problem: str) -> InvalidArgument:
    return InvalidArgument(field=f"strategy.{field}", problem=problem)

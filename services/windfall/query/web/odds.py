"""GetOdds' answer to "what can be won now?", in the form that both pages show."""

from typing import Any

from windfall.api.strategy.v1.strategy_pb2 import Availability, GetOddsResponse, PrizeOdds


def title_of(prize: PrizeOdds) -> str:
    return prize.award.title or prize.award.id


def prize_odds(prize: PrizeOdds) -> dict[str, Any]:
    return {
        "prize_id": prize.prize_id,
        "title": title_of(prize),
        "rate": prize.rate,
        "rate_now": prize.rate_now,
        "unlock_after": prize.unlock_after,
        "availability": _name(prize.availability),
    }


def guarantees(odds: GetOddsResponse) -> dict[str, list[dict[str, Any]]]:
    """The milestones and the pity. Each is promised only while its availability is "available"."""
    titles = {prize.award.id: title_of(prize) for prize in odds.prizes}
    return {
        "milestones": [
            {
                "when": (when := each.WhichOneof("when") or "at"),
                "draw": getattr(each, when),
                "titles": [titles[id] for id in each.award_ids],
                "availability": _name(availability),
            }
            # Not strict, as a strategy service that has yet to be upgraded sends no availability.
            for each, availability in zip(odds.milestones, odds.milestone_availability, strict=False)
        ],
        "pity": [
            {
                "within": each.draws_to_go,
                "titles": [titles[id] for id in each.pity.award_ids],
                "better": [titles[id] for id in each.pity.also_reset_by_award_ids],
                "featured": [titles[id] for id in each.pity.featured_award_ids],
                "availability": _name(each.availability),
            }
            for each in odds.pity
        ],
    }


def _name(availability: Availability.ValueType) -> str:
    return Availability.Name(availability).removeprefix("AVAILABILITY_").lower()

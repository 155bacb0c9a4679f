"""What the public winners page shows of an activity."""

from typing import Any

from windfall.api.strategy.v1.strategy_pb2 import Availability, GetOddsResponse
from windfall.query.cache import briefly_cached
from windfall.query.feed.activities import find_public_activity
from windfall.runtime import App


@briefly_cached
async def read_public_activity(app: App, activity_id: str) -> dict[str, Any]:
    """Built field by field, so that no cost, stock or webhook is exposed by accident."""
    found = await find_public_activity(app, activity_id)
    activity = found.activity
    odds = await app.peers.strategy.get_odds(strategy_id=activity.strategy_id)
    titles = {prize.award.id: prize.award.title or prize.award.id for prize in odds.prizes}
    return {
        "title": activity.title or activity.id,
        "description": activity.description,
        "is_open": found.open_now,
        "version": odds.version,
        "commitment": odds.commitment,
        "prizes": _prizes(odds),
        "milestones": [
            {
                "when": (when := each.WhichOneof("when") or "at"),
                "draw": getattr(each, when),
                "titles": [titles[id] for id in each.award_ids],
            }
            for each in odds.milestones
        ],
        "pity": [
            {"within": each.draws_to_go, "titles": [titles[id] for id in each.pity.award_ids]}
            for each in odds.pity
        ],
    }


def _prizes(odds: GetOddsResponse) -> list[dict[str, Any]]:
    return [
        {
            "title": prize.award.title or prize.award.id,
            "rate": prize.rate,
            "rate_now": prize.rate_now,
            "unlock_after": prize.unlock_after,
            "availability": Availability.Name(prize.availability).removeprefix("AVAILABILITY_").lower(),
        }
        for prize in (*odds.prizes, *(each for each in odds.consolations if each.rate_now != "0%"))
    ]

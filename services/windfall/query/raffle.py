"""What anyone may know of an activity."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_DRAFT, GetActivityResponse
from windfall.api.strategy.v1.strategy_pb2 import Availability, GetOddsResponse
from windfall.errors import NotFound, Unavailable
from windfall.query.cache import briefly_cached
from windfall.runtime import App

STRANGERS_AT_ONCE = 2
LOOKUP_SECONDS = 10


async def find_raffle(app: App, activity_id: str) -> GetActivityResponse:
    found = await _look_up(app, activity_id)
    if found is None or found.activity.state == ACTIVITY_STATE_DRAFT:
        raise NotFound(kind="activity", id=activity_id)
    return found


@briefly_cached
async def _look_up(app: App, activity_id: str) -> GetActivityResponse | None:
    """Anyone can ask for any id, so a miss is cached too, and few unknown ids compete with draws at once."""
    lookups = app.singleton(_Lookups)
    try:
        async with asyncio.timeout(LOOKUP_SECONDS), lookups.turn(activity_id):
            found = await app.peers.activity.get_activity(activity_id=activity_id)
    except NotFound:
        return None
    except TimeoutError:
        raise Unavailable("the activity could not be looked up in time") from None
    lookups.known.add(activity_id)
    return found


class _Lookups:
    def __init__(self, app: App) -> None:
        self.known: set[str] = set()  # only operators make activities, so it stays small
        self._strangers = asyncio.Semaphore(STRANGERS_AT_ONCE)

    def turn(self, activity_id: str) -> AbstractAsyncContextManager[None]:
        return nullcontext() if activity_id in self.known else self._strangers


@briefly_cached
async def public_facts(app: App, activity_id: str) -> dict[str, Any]:
    """Built field by field, so that no cost, stock or webhook can slip out."""
    found = await find_raffle(app, activity_id)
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

"""What the public winners page shows of an activity."""

from typing import Any

from windfall.api.strategy.v1.strategy_pb2 import GetOddsResponse
from windfall.errors import InvalidArgument, NotFound, Unavailable
from windfall.query.cache import briefly_cached
from windfall.query.feed.activities import find_public_activity
from windfall.query.web.odds import guarantees, prize_odds
from windfall.runtime import App

MAX_SEEDS = 10


@briefly_cached
async def read_public_activity(app: App, activity_id: str, segment: str) -> dict[str, Any]:
    """Built field by field, so that no cost, stock or webhook is exposed by accident."""
    activity = (await find_public_activity(app, activity_id)).activity
    strategies = {each.segment: each.strategy_id for each in activity.segment_odds}
    strategy_id = strategies.get(segment, activity.strategy_id)
    try:
        odds = await app.peers.strategy.get_odds(strategy_id=strategy_id, activity_id=activity_id)
    except InvalidArgument:  # the cached look-up names the strategy that it had a moment ago
        raise Unavailable("the activity has just been given another strategy") from None
    if odds.why_no_draws == "draft":  # it became one after the look-up was cached
        raise NotFound(kind="activity", id=activity_id)
    # An activity that is closed before its start has another reason, and still keeps its prizes secret.
    has_begun = odds.why_no_draws != "not_begun" and activity.begin_time.ToMicroseconds() <= app.clock()
    return {
        "title": activity.title or activity.id,
        "description": activity.description,
        "is_open": not odds.why_no_draws,
        "why_no_draws": odds.why_no_draws,
        "has_begun": has_begun,
        "begin_time": activity.begin_time.ToJsonString() if activity.HasField("begin_time") else None,
        "segments": list(strategies) if has_begun else [],
        "segment": segment if segment in strategies else "",
        "version": odds.version,
        "commitment": odds.commitment,
        "rules_commitment": odds.rules_commitment,
        "revealed": await _revealed_seeds(app, strategy_id) if odds.version > 1 else [],
        **_prizes(odds if has_begun else GetOddsResponse()),
    }


def _prizes(odds: GetOddsResponse) -> dict[str, Any]:
    consolations = [each for each in odds.consolations if each.rate_now != "0%"]
    promised = {
        kind: [each for each in listed if each["availability"] == "available"]
        for kind, listed in guarantees(odds).items()
    }
    return {"prizes": [prize_odds(prize) for prize in (*odds.prizes, *consolations)], **promised}


async def _revealed_seeds(app: App, strategy_id: str) -> list[dict[str, Any]]:
    """The newest first. A seed is revealed only once a later version has taken over."""
    seeds = []
    async for each in app.peers.strategy.list_versions(strategy_id=strategy_id):
        if each.seed:
            seeds.append(
                {name: getattr(each, name) for name in ("version", "seed", "commitment", "rules_commitment")}
            )
        if len(seeds) == MAX_SEEDS:
            break
    return seeds

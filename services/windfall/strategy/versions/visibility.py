"""Which of a strategy's versions a caller may read. Users must not see the odds of a draft."""

from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_DRAFT
from windfall.raffle.activities import strategy_ids
from windfall.rpc import Call
from windfall.runtime import App


async def visible_versions(app: App, call: Call, strategy_id: str) -> set[int] | None:
    """The numbers of the versions that the caller may read, or None if they may read them all.

    Ask this before looking the strategy up, so that an outage fails a hidden and an unknown strategy alike.
    """
    if not call.user_id or await _is_public(app, strategy_id):
        return None
    # Users can always verify their own draws, whatever has become of the activity.
    drawn = await app.peers.activity.get_drawn_versions(user_id=call.user_id, strategy_id=strategy_id)
    return set(drawn.versions)


async def _is_public(app: App, strategy_id: str) -> bool:
    async for activity in app.peers.activity.list_activities(strategy_id=strategy_id):
        # During an upgrade, an activity service of release 0.1.0 ignores the filter.
        if strategy_id in strategy_ids(activity) and activity.state != ACTIVITY_STATE_DRAFT:
            return True
    return False

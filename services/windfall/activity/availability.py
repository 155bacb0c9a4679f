"""What an activity offers now: whether it takes draws, what a user can win, and who may see it."""

from windfall.activity.domain.activity import ActivitySpec, ActivityState
from windfall.activity.domain.quota import Quota
from windfall.api.strategy.v1.strategy_pb2 import GetOddsResponse, NextDraw
from windfall.errors import ActivityNotOpen, NotFound, WindfallError
from windfall.rpc import Call, Fields, timestamp
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import degraded


def why_no_draws(app: App, activity: ActivitySpec, cap_left: int | None) -> str:
    """Why a Draw would be refused now, whatever its user's quota. Empty if it would not be."""
    if why := activity.why_shut(app.clock()):
        return why
    if cap_left == 0:
        return "draw_cap"
    return "degraded" if degraded(app, "draw", activity.id) else ""


async def odds_of_next_draw(
    app: App, activity: ActivitySpec, quota: Quota, cap_left: int | None, *, omit_prizes: bool = False
) -> GetOddsResponse:
    next_draw = NextDraw(
        user_id=quota.user_id,
        draws_made=quota.used,
        draws_today=quota.day_used,
        campaign=activity.campaign,
        why_no_draws=why_no_draws(app, activity, cap_left),
        draw_cap_left=cap_left,
        daily_limit=activity.daily.limit or 0,
        end_time=timestamp(activity.ends),
        day=quota.day,
        last_day="" if activity.ends is None else activity.day(max(activity.ends - 1, 0)),
    )
    return await app.peers.strategy.get_odds(
        strategy_id=activity.strategy_id,
        rule_state=quota.rule_state,
        next_draw=next_draw,
        awards_once=True,
        omit_prizes=omit_prizes,
    )


def is_hidden(call: Call, activity: ActivitySpec) -> bool:
    return bool(call.user_id) and activity.state is ActivityState.DRAFT


def require_visible(call: Call, activity: ActivitySpec) -> ActivitySpec:
    if is_hidden(call, activity):
        raise NotFound(kind="activity", id=activity.id)
    return activity


def for_caller(call: Call, fields: Fields, activity: ActivitySpec) -> ActivitySpec:
    """The activity as the request's user sees it. A request that is about no user sees it whole."""
    segments = user_segments(call, fields)
    is_about_user = call.user_id or fields.message.user_id or segments
    return activity.as_seen_by(segments) if is_about_user else activity


def hide_draft(call: Call, error: WindfallError, kind: str, id: str) -> WindfallError:
    """A user who is refused by a draft is told that what they named does not exist."""
    is_draft = isinstance(error, ActivityNotOpen) and error.metadata["why"] == ActivityState.DRAFT
    return NotFound(kind=kind, id=id) if call.user_id and is_draft else error

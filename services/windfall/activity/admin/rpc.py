"""The RPCs that define, list and pause activities, and those that count and drain a strategy version."""

import sqlalchemy as sa

from windfall.activity.admin import versions
from windfall.activity.admin.pause import add_pauses, remove_pauses
from windfall.activity.admin.put_activity import normalise_activity, publish_limits, put_activities
from windfall.activity.availability import why_no_draws
from windfall.activity.domain.activity import Pause
from windfall.activity.draws.cap import cap_left
from windfall.activity.lookups import find_activity, parse_activity
from windfall.activity.tables import activities, pauses
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.concurrency import shielded
from windfall.raffle.activities import strategy_ids
from windfall.rpc import Call, Fields, timestamp
from windfall.rpc.definitions import page_of_definitions, parse_put
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.units import declared_units
from windfall.store.catalog import Definition
from windfall.values import MAX_INT64
from windfall.values.segments import is_in


async def put_activity(app: App, call: Call, request: pb.PutActivityRequest) -> pb.PutActivityResponse:
    fields = Fields(request)
    activity = normalise_activity(fields.nested("activity"), app.settings, await declared_units(app, fields))
    command = parse_put(call, fields, activity)
    for strategy_id in () if request.validate_only else strategy_ids(activity):
        await app.peers.strategy.get_current_version(strategy_id=strategy_id)
    stored = await app.store.catalog.write(put_activities, command)
    if not request.validate_only:
        await shielded(publish_limits(app, stored))
    return pb.PutActivityResponse(activity=stored.message, etag=stored.etag, change=stored.change)


async def get_activity(app: App, call: Call, request: pb.GetActivityRequest) -> pb.GetActivityResponse:
    message, etag, _ = await activities.get(app.store, Fields(request).id("activity_id"))
    activity = await find_activity(app, message.id)
    draws_left = await cap_left(app, activity)
    return pb.GetActivityResponse(
        activity=message,
        etag=etag,
        open_now=activity.why_shut(app.clock()) is None,
        pause=_pause_message(activity.pause) if activity.pause else None,
        draw_cap_left=draws_left,
        why_no_draws=why_no_draws(app, activity, draws_left),
    )


async def list_activities(
    app: App, call: Call, request: pb.ListActivitiesRequest
) -> pb.ListActivitiesResponse:
    fields, now = Fields(request), app.clock()
    request.open_only |= bool(call.user_id)
    channel, strategy_id = fields.optional_id("channel"), fields.optional_id("strategy_id")
    segments, where = user_segments(call, fields), []
    if request.open_only:
        where.append(
            activities.table.c.id.not_in(sa.select(pauses.c.activity_id).select_from(sa.table(pauses.name)))
        )

    def matches(row: Definition) -> bool:
        if channel and channel not in activities.read(row).message.channels:
            return False
        if strategy_id and strategy_id not in strategy_ids(activities.read(row).message):
            return False
        if (call.user_id or segments) and not is_in(parse_activity(row).audience, segments):
            return False
        return not (request.open_only and parse_activity(row).why_shut(now))

    listed, token = await page_of_definitions(app.store, activities, request, *where, keep=matches)
    return pb.ListActivitiesResponse(activities=listed, next_page_token=token)


async def pause_activity(app: App, call: Call, request: pb.PauseActivityRequest) -> pb.PauseActivityResponse:
    fields = Fields(request)
    pause = Pause(fields.id("activity_id"), fields.text("reason"), call.origin)
    in_force, changed = await app.store.catalog.write(add_pauses, (pause, call.operator(fields)))
    return pb.PauseActivityResponse(pause=_pause_message(in_force), changed=changed)


async def resume_activity(
    app: App, call: Call, request: pb.ResumeActivityRequest
) -> pb.ResumeActivityResponse:
    fields = Fields(request)
    changed = await app.store.catalog.write(remove_pauses, (fields.id("activity_id"), call.operator(fields)))
    return pb.ResumeActivityResponse(changed=changed)


async def count_draws(app: App, call: Call, request: pb.CountDrawsRequest) -> pb.CountDrawsResponse:
    return pb.CountDrawsResponse(counts=await versions.count_draws(app, *_parse_version(Fields(request))))


async def drain_version(app: App, call: Call, request: pb.DrainVersionRequest) -> pb.DrainVersionResponse:
    return pb.DrainVersionResponse(
        unfinished_orders=await versions.drain_version(app, *_parse_version(Fields(request)))
    )


def _parse_version(fields: Fields) -> tuple[str, int]:
    return fields.id("strategy_id"), fields.number("version", 1, MAX_INT64)


def _pause_message(pause: Pause) -> pb.Pause:
    return pb.Pause(reason=pause.reason, origin=pause.origin, pause_time=timestamp(pause.created_at))

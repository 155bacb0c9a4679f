"""The RPCs that read a user's quota."""

import asyncio

from windfall.activity.availability import for_caller, is_hidden, require_visible
from windfall.activity.draws.cap import cap_left
from windfall.activity.lookups import find_activity, find_quota
from windfall.activity.quota.messages import quota_message
from windfall.activity.tables import quotas
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.rpc.segments import user_segments
from windfall.runtime import App


async def get_quota(app: App, call: Call, request: pb.GetQuotaRequest) -> pb.GetQuotaResponse:
    fields = Fields(request)
    user_id = fields.id("user_id")
    activity = require_visible(call, await find_activity(app, fields.id("activity_id")))
    activity = for_caller(call, fields, activity)
    quota = await find_quota(app, user_id, activity)
    return pb.GetQuotaResponse(
        quota=quota_message(quota, activity.daily),
        day_end_time=timestamp(activity.end_of(quota.day)),
        why_shut=activity.why_shut(app.clock()) or "",
        draw_cap_left=await cap_left(app, activity),
    )


async def list_quotas(app: App, call: Call, request: pb.ListQuotasRequest) -> pb.ListQuotasResponse:
    fields = Fields(request)
    user_id, segments, now = fields.id("user_id"), user_segments(call, fields), app.clock()
    rows, token = await Page(request).fetch(
        app.store.of(user_id), quotas, quotas.c.user_id == user_id, order=["activity_id"]
    )
    activities = await asyncio.gather(*(find_activity(app, row.activity_id) for row in rows))
    listed = [
        pb.ActivityQuota(
            activity_id=activity.id,
            quota=quota_message(row.as_of(activity.day(now)), activity.daily),
            why_shut=activity.as_seen_by(segments).why_shut(now) or "",
        )
        for row, activity in zip(rows, activities, strict=True)
        if not is_hidden(call, activity)
    ]
    return pb.ListQuotasResponse(quotas=listed, next_page_token=token)

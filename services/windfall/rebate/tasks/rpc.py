"""The RPC that lists a user's tasks, with their progress."""

from datetime import date, tzinfo
from functools import partial

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.domain.days import day_of, start_of
from windfall.rebate.domain.tasks import Progress
from windfall.rebate.listings import read_listings
from windfall.rebate.rewards.messages import reward_message
from windfall.rebate.rewards.parsing import parse_goal, parse_stored_rule
from windfall.rebate.tables import rebates, rewards, task_progress
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.rpc.definitions import page_of_definitions
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.store import View
from windfall.store.catalog import Definition
from windfall.values.segments import is_in
from windfall.values.sizes import KIB

TASK_BYTES = 24 * KIB  # a guess at the awards and rewards that are added to each, to bound what is read


async def list_tasks(app: App, call: Call, request: pb.ListTasksRequest) -> pb.ListTasksResponse:
    fields = Fields(request)
    user_id, segments, now = fields.id("user_id"), user_segments(call, fields), app.clock()

    def is_shown(row: Definition) -> bool:
        rule = parse_stored_rule(row.body)
        is_running = rule.task is not None and rule.is_open and rule.covers(now)
        return is_running and (request.all_segments or is_in(rule.audience, segments))

    shown, token = await page_of_definitions(
        app.store, rebates, request, keep=is_shown, more_bytes=TASK_BYTES
    )
    listings = await app.store.catalog.read(partial(read_listings, shown))
    zone = app.settings.timezone
    tasks = await app.store.of(user_id).read(partial(_read_tasks, user_id, shown, day_of(now, zone), zone))
    for task, listing in zip(tasks, listings, strict=True):
        task.rebate.CopyFrom(listing)
    tasks, token = Page(request).shorten(tasks, shown, ["id"], token)
    return pb.ListTasksResponse(tasks=tasks, next_page_token=token)


def _read_tasks(
    user_id: str, shown: list[pb.Rebate], today: date, zone: tzinfo, view: View
) -> list[pb.TaskProgress]:
    keys = [parse_goal(each.task).progress_key(user_id, each.id, today) for each in shown]
    view.load(task_progress, keys)
    found = [view.get(task_progress, key) or Progress(*key) for key in keys]
    view.load(rewards, (key for progress in found for key in progress.reward_keys))

    def message(task: pb.Task, progress: Progress) -> pb.TaskProgress:
        resets = parse_goal(task).next_period(today)
        return pb.TaskProgress(
            task=task,
            progress=progress.times if task.times else progress.total,
            goal=task.times or task.total,
            completed=progress.is_completed,
            rewards=[reward_message(view.one(rewards, key)) for key in progress.reward_keys],
            reset_time=timestamp(start_of(resets, zone)) if resets else None,
        )

    return [message(rebate.task, progress) for rebate, progress in zip(shown, found, strict=True)]

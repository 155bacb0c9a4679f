"""The RPCs that freeze, unfreeze and erase users, and list those who are frozen."""

from typing import Any

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.concurrency import shielded
from windfall.credit.domain.users import FreezeOperation, FreezeRequest
from windfall.credit.tables import freeze_requests, frozen_users
from windfall.credit.users.erasing import EraseCommand, erase_everywhere, record_erasures
from windfall.credit.users.freezing import FreezeCommand, FreezeResult, publish_freezes, record_freezes
from windfall.errors import unwrap
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.runtime import App
from windfall.store import View
from windfall.store.freezes import IS_FROZEN
from windfall.values import MAX_BATCH


async def freeze_users(app: App, call: Call, request: pb.FreezeUsersRequest) -> pb.FreezeUsersResponse:
    return pb.FreezeUsersResponse(**await _set_frozen(app, call, Fields(request), "freeze"))


async def unfreeze_users(app: App, call: Call, request: pb.UnfreezeUsersRequest) -> pb.UnfreezeUsersResponse:
    return pb.UnfreezeUsersResponse(**await _set_frozen(app, call, Fields(request), "unfreeze"))


async def _set_frozen(app: App, call: Call, fields: Fields, operation: FreezeOperation) -> dict[str, Any]:
    user_ids = dict.fromkeys(fields.ids("user_ids", min_items=1, max_items=MAX_BATCH))
    operator = call.operator(fields, needs_reason=True)
    idempotency_key = call.idempotency_key(fields, operator.reason)
    commands = [FreezeCommand(idempotency_key, user_id, operation, operator) for user_id in user_ids]
    outcomes = await app.store.write_all(record_freezes, commands, critical=True)
    # One user database that is down must not delay the freeze of the others' users.
    stored = [each.request for each in outcomes if isinstance(each, FreezeResult)]
    if unfinished := [each for each in stored if each.tried_at is not None]:
        await shielded(publish_freezes(app, unfinished))
    replayed = [unwrap(each).replayed for each in outcomes]
    changed = sum(each.changed for each in stored)
    return {"changed_count": changed, "unchanged_count": len(stored) - changed, "replayed": all(replayed)}


async def list_frozen_users(
    app: App, call: Call, request: pb.ListFrozenUsersRequest
) -> pb.ListFrozenUsersResponse:
    user_id, table = Fields(request).optional_id("user_id"), frozen_users.table
    shards = [app.store.of(user_id)] if user_id else app.store.shards
    only = [table.c.id == user_id] if user_id else []
    states, token = await Page(request).fetch(shards, table, IS_FROZEN, *only, order=["id"])

    def read_changes(view: View) -> list[FreezeRequest]:
        row = freeze_requests.c
        return view.select(freeze_requests, row.user_id.in_([state.id for state in states]), row.changed == 1)

    causes = {
        (each.user_id, each.changes): each for shard in shards for each in await shard.read(read_changes)
    }
    users = [_frozen_user_message(causes[state.id, state.changes]) for state in states]
    return pb.ListFrozenUsersResponse(users=users, next_page_token=token)


def _frozen_user_message(cause: FreezeRequest) -> pb.FrozenUser:
    return pb.FrozenUser(
        user_id=cause.user_id,
        actor=cause.actor,
        reason=cause.reason,
        freeze_time=timestamp(cause.created_at),
        settled=cause.tried_at is None,
    )


async def erase_user(app: App, call: Call, request: pb.EraseUserRequest) -> pb.EraseUserResponse:
    fields = Fields(request)
    user_id, operator = fields.id("user_id"), call.operator(fields, needs_reason=True)
    command = EraseCommand(call.idempotency_key(fields, operator.reason), user_id, operator)
    erasure, replayed = await app.store.of(user_id).write(record_erasures, command)
    if erasure.tried_at is not None:
        await shielded(erase_everywhere(app, erasure))
    return pb.EraseUserResponse(erase_time=timestamp(erasure.created_at), replayed=replayed)

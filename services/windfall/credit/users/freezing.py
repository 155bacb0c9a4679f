"""The saga of a freeze or an unfreeze: store the user's new state, and send it to the other services."""

from functools import partial
from typing import NamedTuple

from windfall.api.admin.v1 import admin_pb2
from windfall.concurrency import Batcher, finish_all
from windfall.credit.domain.users import FreezeOperation, FreezeRequest
from windfall.credit.tables import freeze_requests, frozen_users
from windfall.errors import Outcome
from windfall.registry import COPYING_FREEZES
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished, resume_unfinished
from windfall.store import IdempotencyKey, Key, Operator, Tx, log_action, metric_label, previous_result
from windfall.store.freezes import FreezeState
from windfall.values import MAX_BATCH


class FreezeCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    operation: FreezeOperation
    operator: Operator

    @property
    def key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.operation, self.idempotency_key.id


class FreezeResult(NamedTuple):
    request: FreezeRequest
    replayed: bool


@metric_label("freeze")
def record_freezes(tx: Tx, commands: list[FreezeCommand]) -> list[Outcome[FreezeResult]]:
    frozen_users.lock(tx, (each.user_id for each in commands), shared=False)
    tx.load(freeze_requests, (each.key for each in commands))
    return tx.each(commands, _record_freeze)


def _record_freeze(tx: Tx, command: FreezeCommand) -> FreezeResult:
    idempotency_key, user_id, operation, operator = command
    if request := previous_result(tx, freeze_requests, command.key, idempotency_key):
        return FreezeResult(request, replayed=True)
    before = state = tx.get(frozen_users.table, (user_id,)) or FreezeState(user_id)
    if changed := before.is_frozen != (operation == "freeze"):
        frozen_users.advance(tx, state := FreezeState(user_id, before.changes + 1))
        old, new = {"frozen": before.is_frozen}, {"frozen": state.is_frozen}
        log_action(tx, operator, f"{operation} user", user_id=user_id, before=old, after=new)
    # A request that changes nothing is sent too, as the one that made the change may still be on its way.
    tried_at = tx.now if state.changes else None
    values = *command.key, idempotency_key.digest, state.changes, changed, *operator, tx.now, tried_at
    return FreezeResult(tx.add(freeze_requests, FreezeRequest._make(values)), replayed=False)


async def publish_freezes(app: App, requests: list[FreezeRequest]) -> list[None]:
    states = [admin_pb2.FreezeState(user_id=each.user_id, changes=each.changes) for each in requests]
    await finish_all(app.peers.admin.apply_freezes(service=name, states=states) for name in COPYING_FREEZES)
    await finish_all(
        mark_finished(
            shard, freeze_requests, [each for each in requests if app.store.of(each.user_id) is shard]
        )
        for shard in app.store.shards
    )
    return [None] * len(requests)


async def resume_freezes(app: App) -> bool:
    return await resume_unfinished(
        app, freeze_requests, partial(app.singleton(_publisher).submit, critical=True)
    )


def _publisher(app: App) -> Batcher[FreezeRequest, None]:
    return Batcher(partial(publish_freezes, app), max_batch=MAX_BATCH)

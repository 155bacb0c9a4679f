"""The saga of an erasure: record it, and have each service remove what it holds."""

from functools import partial
from typing import NamedTuple

from windfall.concurrency import finish_all
from windfall.credit.domain.ledger import Entry
from windfall.credit.domain.users import Erasure
from windfall.credit.tables import entries, erasures
from windfall.errors import Outcome
from windfall.registry import HOLDING_PERSONAL_DATA
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.runtime.rewriting import rewrite_rows
from windfall.runtime.sweep import resume_unfinished
from windfall.sharding import slot_of
from windfall.store import IdempotencyKey, Operator, Tx, log_action, metric_label, previous_result
from windfall.values import Micros


class EraseCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    operator: Operator


class EraseResult(NamedTuple):
    erasure: Erasure
    replayed: bool


@metric_label("erase")
def record_erasures(tx: Tx, commands: list[EraseCommand]) -> list[Outcome[EraseResult]]:
    return tx.each(commands, _record_erasure)


def _record_erasure(tx: Tx, command: EraseCommand) -> EraseResult:
    idempotency_key, user_id, operator = command
    key = user_id, idempotency_key.origin, idempotency_key.id
    if erasure := previous_result(tx, erasures, key, idempotency_key):
        return EraseResult(erasure, replayed=True)
    log_action(tx, operator, "erase user", user_id=user_id)
    erasure = Erasure(user_id, *idempotency_key, tx.now, tx.now, " ".join(HOLDING_PERSONAL_DATA))
    return EraseResult(tx.add(erasures, erasure), replayed=False)


async def erase_everywhere(app: App, erasure: Erasure) -> None:
    user_id, erased_at = erasure.user_id, erasure.created_at

    async def erase_in(service: str) -> None:
        if service == app.store.schema.name:
            await erase_notes(app, user_id, erased_at)
        else:
            await app.peers.admin.erase_user_data(
                service=service, user_id=user_id, erase_time=timestamp(erased_at)
            )
        await rewrite_rows(
            app.store.of(user_id), erasures, [erasures.key_of(erasure)], partial(_mark_done, service)
        )

    await finish_all(map(erase_in, erasure.services_left.split()))


def _mark_done(service: str, tx: Tx, erasure: Erasure) -> None:
    left = " ".join(each for each in erasure.services_left.split() if each != service)
    tx.put(erasures, erasure._replace(services_left=left, tried_at=erasure.tried_at if left else None))


async def resume_erasures(app: App) -> bool:
    return await resume_unfinished(app, erasures, partial(erase_everywhere, app))


async def erase_notes(app: App, user_id: str, erased_at: Micros) -> None:
    """This service's own part. An entry keeps its digest, so a retry of its request is still known."""
    shard, where = app.store.of(user_id), (entries.c.user_id == user_id, entries.c.reason != "")
    noted = await shard.read(lambda view: view.select(entries, *where, slot=slot_of(user_id)))
    await rewrite_rows(shard, entries, map(entries.key_of, noted), _erase_note)


def _erase_note(tx: Tx, entry: Entry) -> None:
    tx.put(entries, entry._replace(reason=""))

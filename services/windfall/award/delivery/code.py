"""Code awards, such as vouchers. A win is pending until its award's pool has a code for it.

The pool and the win are in different databases, so delivery is a saga of two steps: allot a code to the
draw in the catalog, then store that code on the win. Both steps can be repeated.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterator

import sqlalchemy as sa

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import CODES
from windfall.award.delivery.code_pool import allot_codes
from windfall.award.delivery.holding import IS_NOT_HELD, lock_wins, park_if_held
from windfall.award.delivery.kind import DeliveryKind
from windfall.award.domain.wins import CALLED_OFF, Win, WinState, queue_for_worker
from windfall.award.tables import (
    BY_POOL_AND_DRAW,
    BY_STATE_AND_AWARD,
    WITHDRAWN,
    awards,
    code_changes,
    codes,
    frozen_users,
    wins,
)
from windfall.award.wins.record import save_win
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import ROWS_PER_TABLE, sweep
from windfall.store import Database, Tx, View, digest, metric_label
from windfall.store.polls import count_rows, has_rows, parts_of
from windfall.telemetry.metrics import CODES_WITHDRAWN, WINS_WAITING, Reading

log = logging.getLogger(__name__)

POOL_EMPTY = "its pool of codes is empty"
IS_WAITING_FOR_CODE = (wins.c.kind == "code") & (wins.c.state == WinState.PENDING.value) & IS_NOT_HELD
_IS_PENDING = f"state = '{WinState.PENDING.value}'"
WITHDRAWALS = Check("withdrawals", "a code is withdrawn only on request, and until it is put back")


async def deliver_codes(app: App, owed: list[Win]) -> int:
    """Runs both steps, and returns how many wins got a code. One that is held takes none from the pool."""
    states = await app.store.get_all(frozen_users.table, [(win.user_id,) for win in owed])
    frozen = {state.id for state in states if state and state.is_frozen}
    held = [win for win in owed if win.user_id in frozen and win.state == WinState.PENDING]
    for outcome in await app.store.write_all(_park_wins, held, critical=True):
        unwrap(outcome)
    owed = [win for win in owed if win.user_id not in frozen or win.state != WinState.PENDING]
    allotted = [unwrap(each) for each in await app.store.catalog.write_all(allot_codes, owed, critical=True)]
    # A win that was already waiting for AddCodes, and still has no code, needs no write.
    updates = [
        win._replace(code=code)
        for win, code in zip(owed, allotted, strict=True)
        if code or win.due_at is not None
    ]
    saved = [unwrap(each) for each in await app.store.write_all(_store_codes, updates, critical=True)]
    for award_id, count in Counter(
        win.award_id for win in saved if win.last_error == POOL_EMPTY and win.state == WinState.PENDING
    ).items():
        log.error("award %r has no codes left, and %d more wins wait for AddCodes", award_id, count)
    return sum(map(bool, allotted))


@metric_label("park")
def _park_wins(tx: Tx, held: list[Win]) -> list[bool]:
    lock_wins(tx, map(wins.key_of, held))
    current = (tx.one(wins, wins.key_of(win)) for win in held)
    return [win.state == WinState.PENDING and park_if_held(tx, win) for win in current]


@metric_label("hand_over")
def _store_codes(tx: Tx, updates: list[Win]) -> list[Win]:
    """Each update is a win as it was when the first step ran, with the code that the step allotted."""
    lock_wins(tx, map(wins.key_of, updates))
    return [save_win(tx, _with_code(tx, tx.one(wins, wins.key_of(update)), update)) for update in updates]


def _with_code(tx: Tx, win: Win, update: Win) -> Win:
    if win.state != update.state:  # it was delivered or called off between the two steps
        return win
    if win.state in CALLED_OFF or frozen_users.has(tx, win.user_id):  # a held win keeps its allotment
        return win._replace(due_at=None)
    if update.code:
        return win.with_state(WinState.DELIVERED, tx.now)._replace(code=update.code, last_error="")
    return win._replace(due_at=None, last_error=POOL_EMPTY)


async def resume_code_deliveries(app: App) -> bool:
    """The recovery worker. It also returns the code of a win that was called off to the pool."""

    async def resume(shard: Database, due: list[Win]) -> None:
        await deliver_codes(app, due)

    return await sweep(app.store, wins, wins.c.due_at, app.clock(), resume, kind=KIND.name)


async def deliver_to_waiting_wins(app: App) -> bool:
    """The worker for wins that found their pool empty. It writes nothing until there are codes."""

    async def deliver(shard: Database) -> int:
        if not await has_rows(shard, wins, _IS_PENDING, BY_STATE_AND_AWARD):
            return 0
        return await deliver_codes(app, await shard.read(_longest_waiting))

    return any(await asyncio.gather(*map(deliver, app.store.shards)))


def _longest_waiting(view: View) -> list[Win]:
    pending = sa.select(wins.c.award_id).where(wins.c.state == WinState.PENDING.value).distinct()
    parts = view.parts(wins, index=BY_STATE_AND_AWARD)
    award_ids = {id for part in parts for (id,) in view.stream(pending.select_from(part))}
    waiting = [
        win
        for award_id in award_ids
        for win in view.select(
            wins,
            IS_WAITING_FOR_CODE,
            wins.c.award_id == award_id,
            order_by=[wins.c.updated_at],
            limit=ROWS_PER_TABLE,
            index=BY_STATE_AND_AWARD,
        )
    ]
    return sorted(waiting, key=lambda win: win.updated_at)


def audit_pools(view: View) -> Iterator[Fact]:
    # A code is a secret, so the audit names it by its position in the pool, and compares its digest.
    for code in view.scan(codes, (codes.c.draw_id != "") | (codes.c.updated_at > 0)):
        row = f"{codes.name}({code.award_id!r}, position {code.position})"
        if code.draw_id in ("", WITHDRAWN):
            yield WITHDRAWALS.finds((code.award_id, code.position), row, int(code.draw_id == WITHDRAWN))
        else:
            yield CODES.finds((code.draw_id, "taken"), row)
            yield CODES.allows((code.draw_id, digest(code.code)), row)
    for change in view.scan(code_changes):
        key, row = (change.award_id, change.position), row_name(code_changes, change)
        yield WITHDRAWALS.expects(key, row, 1 if change.verb == "withdraw" else -1)


def audit_win(win: Win, row: str) -> Iterator[Fact]:
    if win.state == WinState.DELIVERED or (win.state == WinState.VOIDED and win.code):
        yield CODES.expects((win.draw_id, "taken"), row)
        yield CODES.finds((win.draw_id, digest(win.code)), row)
    elif win.state == WinState.PENDING or win.due_at is not None:
        yield CODES.allows((win.draw_id, "taken"), row)


async def readings(database: Database) -> list[Reading]:
    if not database.is_catalog:
        [frozen] = parts_of(database, frozen_users.table)
        is_held = f"EXISTS (SELECT 1 FROM {frozen} WHERE id = user_id AND changes & 1)"
        is_waiting = f"{_IS_PENDING} AND kind = 'code' AND NOT {is_held}"
        waiting = await count_rows(database, wins, is_waiting, BY_STATE_AND_AWARD)
        return [WINS_WAITING.reading(waiting, "code")]
    [pools] = parts_of(database, awards.table)  # naming each lets the index lead straight to its codes
    is_withdrawn = f"award_id IN (SELECT id FROM {pools}) AND draw_id = '{WITHDRAWN}'"
    return [CODES_WITHDRAWN.reading(await count_rows(database, codes, is_withdrawn, BY_POOL_AND_DRAW))]


KIND = DeliveryKind(
    "code",
    start=queue_for_worker,
    can_compensate_pending=True,
    deliver_now=deliver_codes,
    workers=[resume_code_deliveries, deliver_to_waiting_wins],
    audit_tables=audit_pools,
    audit_win=audit_win,
    readings=readings,
)

"""Giving wins their codes: set one aside in the catalog, then put it on the win."""

import asyncio
import logging
from collections import Counter

import sqlalchemy as sa

from windfall.award.domain.wins import Kind, State, Win
from windfall.award.pool import allot
from windfall.award.record import save
from windfall.award.tables import wins
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import ROWS_PER_PART, sweep
from windfall.store import Database, Tx, View

log = logging.getLogger(__name__)

POOL_EMPTY = "its pool of codes is empty"
IS_CODE = wins.c.kind == Kind.CODE.value
IS_WAITING = IS_CODE & (wins.c.state == State.PENDING.value)


async def give_codes(app: App, owed: list[Win]) -> int:
    """Returns how many got one."""
    allotted = [unwrap(each) for each in await app.store.catalog.write_all(allot, owed, critical=True)]
    news = [(win, code) for win, code in zip(owed, allotted, strict=True) if code or win.due_at is not None]
    told = [win._replace(code=code) for win, code in news]
    saved = [unwrap(each) for each in await app.store.write_all(_hand_over, told, critical=True)]
    for award_id, count in Counter(win.award_id for win in saved if win.state == State.PENDING).items():
        log.error("award %r has no codes left, and %d more wins wait for AddCodes", award_id, count)
    return sum(map(bool, allotted))


async def finish_codes(app: App) -> bool:
    """The worker for wins whose first attempt was cut short, and for those just compensated."""

    async def finish(shard: Database, due: list[Win]) -> None:
        await give_codes(app, due)

    return await sweep(app.store, wins, wins.c.due_at, app.clock(), finish, IS_CODE)


async def serve_waiting(app: App) -> bool:
    """The worker for wins that found their pool empty. It writes nothing until there are codes."""

    async def serve(shard: Database) -> int:
        return await give_codes(app, await shard.read(_longest_waiting))

    return any(await asyncio.gather(*map(serve, app.store.shards)))


def _longest_waiting(view: View) -> list[Win]:
    pending = sa.select(wins.c.award_id).where(wins.c.state == State.PENDING.value).distinct()
    award_ids = {id for part in view.parts(wins) for (id,) in view.stream(pending.select_from(part))}
    waiting = [
        win
        for award_id in award_ids
        for win in view.select(
            wins, IS_WAITING, wins.c.award_id == award_id, order_by=[wins.c.updated_at], limit=ROWS_PER_PART
        )
    ]
    return sorted(waiting, key=lambda win: win.updated_at)


def _hand_over(tx: Tx, told: list[Win]) -> list[Win]:
    """Each is a win as the pool saw it, with the code that it was allotted."""
    tx.lock(wins, map(wins.key_of, told))
    return [save(tx, _with_code(tx, tx.one(wins, wins.key_of(seen)), seen)) for seen in told]


def _with_code(tx: Tx, win: Win, seen: Win) -> Win:
    if win.state != seen.state:
        return win
    if win.state == State.COMPENSATED:
        return win._replace(due_at=None)
    if seen.code:
        return win.become(State.DELIVERED, tx.now)._replace(code=seen.code, last_error="")
    return win._replace(due_at=None, last_error=POOL_EMPTY)

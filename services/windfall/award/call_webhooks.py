"""The worker that delivers webhook wins: lease, call, and record the answer."""

import asyncio
import logging

from windfall.award import webhook
from windfall.award.domain.attempts import Answer, begin_attempt, end_attempt
from windfall.award.domain.wins import Kind, State, Win
from windfall.award.record import save
from windfall.award.tables import wins
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx
from windfall.values import SECOND, Micros

log = logging.getLogger(__name__)

LEASE_MARGIN = 20 * SECOND  # beyond the call's timeout, for the commits on either side of it


async def call_webhooks(app: App) -> bool:
    lease = int(app.settings.webhook_timeout_seconds * SECOND) + LEASE_MARGIN

    async def deliver(shard: Database, due: list[Win]) -> None:
        leased = await shard.write_all(_begin, [(win, lease) for win in due], assured=True)

        async def attempt(win: Win) -> None:
            answer = await webhook.call(http, app.settings, win)
            _alert(await shard.write(_end, (win, answer), assured=True), answer)

        async with webhook.session(app.settings) as http:
            attempts = [attempt(win) for win in map(unwrap, leased) if win]
            for failure in filter(None, await asyncio.gather(*attempts, return_exceptions=True)):
                raise failure

    return await sweep(
        app.store, wins, wins.c.due_at, app.clock(), deliver, wins.c.kind == Kind.WEBHOOK.value
    )


def _begin(tx: Tx, due: list[tuple[Win, Micros]]) -> list[Win | None]:
    """None for a win that another replica took first."""
    tx.lock(wins, [wins.key_of(win) for win, _ in due])
    return [
        save(tx, begin_attempt(win, tx.now, lease)) if tx.one(wins, wins.key_of(win)) == win else None
        for win, lease in due
    ]


def _end(tx: Tx, answered: list[tuple[Win, Answer]]) -> list[Win]:
    tx.lock(wins, [wins.key_of(win) for win, _ in answered])
    return [
        save(tx, end_attempt(tx.one(wins, wins.key_of(win)), win.attempts, answer, tx.now))
        for win, answer in answered
    ]


def _alert(win: Win, answer: Answer) -> None:
    if win.state == State.FAILED:
        log.error("win %s has failed, and waits for an operator: %s", win.draw_id, win.last_error)
    elif win.state == State.COMPENSATED and not answer.error:
        log.error("win %s was delivered after an operator confirmed that it was not", win.draw_id)

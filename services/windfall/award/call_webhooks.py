"""The worker that delivers webhook wins: lease, call, and record the answer."""

import asyncio
import logging
from collections import defaultdict

from windfall.award import webhook
from windfall.award.domain.attempts import Answer, begin_attempt, end_attempt
from windfall.award.domain.wins import Kind, State, Win
from windfall.award.record import save
from windfall.award.tables import wins
from windfall.concurrency import run_in_background
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx
from windfall.values import SECOND, Micros

log = logging.getLogger(__name__)

LEASE_MARGIN = 20 * SECOND  # beyond the call's timeout, for the commits on either side of it
CALLS_PER_AWARD = 100  # at once, in one process
ROUND_SECONDS = 0.2


async def call_webhooks(app: App) -> bool:
    """No round waits for a slow call, and a silent receiver fills only its own award's places."""
    calls, lease = app.singleton(_calls), int(app.settings.webhook_timeout_seconds * SECOND) + LEASE_MARGIN

    async def start(shard: Database, due: list[Win]) -> None:
        for win in due:
            if len(own := calls[win.award_id]) < CALLS_PER_AWARD:
                own.add(task := asyncio.create_task(_attempt(app, shard, win, lease)))
                task.add_done_callback(own.discard)
                run_in_background(task)

    full = [award_id for award_id, own in calls.items() if len(own) >= CALLS_PER_AWARD]
    is_webhook = wins.c.kind == Kind.WEBHOOK.value
    await sweep(app.store, wins, wins.c.due_at, app.clock(), start, is_webhook, wins.c.award_id.not_in(full))
    if running := set().union(*calls.values()):
        await asyncio.wait(running, timeout=ROUND_SECONDS)
    return bool(running)


def _calls(app: App) -> dict[str, set[asyncio.Task[None]]]:
    return defaultdict(set)


async def _attempt(app: App, shard: Database, due: Win, lease: Micros) -> None:
    if win := await shard.write(_begin, (due, lease), critical=True):
        async with webhook.session(app.settings) as http:
            answer = await webhook.call(http, app.settings, win)
        _alert(await shard.write(_end, (win, answer), critical=True), answer)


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

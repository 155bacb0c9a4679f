"""Webhook awards, which another system delivers when it is called.

Each attempt has three steps: take a lease on the win, call the receiver, and record the result. A win whose
attempts run out has failed, and waits for an operator to retry or compensate it.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Collection
from contextlib import nullcontext

from windfall.api.award.v1.award_pb2 import Award
from windfall.award.delivery.holding import lock_wins, park_if_held
from windfall.award.delivery.kind import DeliveryKind
from windfall.award.delivery.terms import has_large_terms, with_whole_terms
from windfall.award.delivery.webhook_request import open_session, post_win, signers_for
from windfall.award.domain.webhook_attempts import WebhookResult, begin_attempt, end_attempt
from windfall.award.domain.wins import Win, WinState, queue_for_worker
from windfall.award.tables import wins
from windfall.award.wins.record import save_win
from windfall.concurrency import retry, run_in_background
from windfall.errors import WindfallError
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.settings import Settings
from windfall.store import Database, Tx, metric_label
from windfall.values import MAX_NOTE_LENGTH, SECOND, Micros

log = logging.getLogger(__name__)

MAX_URL_LENGTH = 2048
MAX_SUCCESS_VALUES = 20
LEASE_MARGIN = 20 * SECOND  # added to the call's timeout, to cover the commits before and after the call
MAX_CALLS_PER_AWARD = 100  # at once, in one process
MAX_LARGE_CALLS = 50  # of all awards together, as each holds about 1 MiB
TERMS_TIMEOUT_SECONDS = 5  # well within the lease's margin
ROUND_SECONDS = 0.2
# Retries that fall due together are spread over this long. It must be well within LEASE_MARGIN.
RETRY_JITTER_SECONDS = 1.0


def normalise_award(award: Fields, settings: Settings, units: Collection[str]) -> None:
    terms = award.nested("webhook")
    terms.check_display_fields()
    if terms.has("reference"):
        raise terms.invalid("reference", "is set only by a draw")
    if terms.has("success"):
        _check_success_body(terms.nested("success"))
    try:
        signers_for(settings, terms.text("url", MAX_URL_LENGTH))
    except ValueError as error:
        raise terms.invalid("url", str(error)) from None


def _check_success_body(success: Fields) -> None:
    field, values = success.optional_id("field"), success.message.equals
    if field and ("" in field.split(".") or field.startswith("$.") or "[" in field):
        raise success.invalid(
            "field", "must be names joined by dots, such as errcode or data.results.0.status"
        )
    if not 1 <= len(values) <= MAX_SUCCESS_VALUES:
        raise success.invalid(
            "equals", f"must have from 1 to {MAX_SUCCESS_VALUES} values, not {len(values):,}"
        )
    for index, value in enumerate(values):
        if len(value) > MAX_NOTE_LENGTH:
            raise success.invalid(f"equals[{index}]", f"is longer than {MAX_NOTE_LENGTH} characters")
        if not field and value != value.strip():
            raise success.invalid(f"equals[{index}]", "can never match, as spaces around a body are ignored")


def refresh_success_body(win: Win, award: Award) -> Win:
    """Without this, a win that was drawn under a wrong `success` could never be delivered."""
    terms = Award.FromString(win.terms)
    if award.webhook.url != terms.webhook.url:  # it describes another receiver's answers
        return win
    terms.webhook.ClearField("success")
    if award.webhook.HasField("success"):
        terms.webhook.success.CopyFrom(award.webhook.success)
    return win._replace(terms=terms.SerializeToString())


async def call_webhooks(app: App) -> bool:
    """The worker. Calls run in the background, with a limit per award, so a slow receiver delays no other."""
    calls = app.singleton(_running_calls)
    lease = int(app.settings.webhook_timeout_seconds * SECOND) + LEASE_MARGIN

    async def start_calls(shard: Database, due: list[Win]) -> None:
        for win in due:
            if len(tasks := calls[win.award_id]) < MAX_CALLS_PER_AWARD:
                tasks.add(task := asyncio.create_task(_attempt_delivery(app, shard, win, lease)))
                task.add_done_callback(tasks.discard)
                run_in_background(task)

    at_limit = [award_id for award_id, tasks in calls.items() if len(tasks) >= MAX_CALLS_PER_AWARD]
    below_limit = wins.c.award_id.not_in(at_limit)
    await sweep(app.store, wins, wins.c.due_at, app.clock(), start_calls, below_limit, kind=KIND.name)
    if running := set().union(*calls.values()):
        await asyncio.wait(running, timeout=ROUND_SECONDS)
    return bool(running)


def _running_calls(app: App) -> dict[str, set[asyncio.Task[None]]]:
    """By award id."""
    return defaultdict(set)


def _large_calls(app: App) -> asyncio.Semaphore:
    return asyncio.Semaphore(MAX_LARGE_CALLS)


async def _attempt_delivery(app: App, shard: Database, due: Win, lease: Micros) -> None:
    async with app.singleton(_large_calls) if has_large_terms(due) else nullcontext():
        if win := await shard.write(begin_attempts, (due, lease), critical=True):
            if win.attempts > 1:
                await asyncio.sleep(retry.random.uniform(0, RETRY_JITTER_SECONDS))
            result = await _call_receiver(app, win)
            _alert_operator(await shard.write(end_attempts, (win, result), critical=True), result)


async def _call_receiver(app: App, win: Win) -> WebhookResult:
    try:
        win = await asyncio.wait_for(with_whole_terms(app, win), TERMS_TIMEOUT_SECONDS)
    except (WindfallError, TimeoutError) as error:
        return WebhookResult(f"can't read its terms from the strategy service: {str(error) or 'no answer'}")
    async with open_session(app.settings) as http:
        return await post_win(http, app.settings, win)


@metric_label("begin")
def begin_attempts(tx: Tx, due: list[tuple[Win, Micros]]) -> list[Win | None]:
    """Returns None for a win that is held, or that another replica leased first."""
    lock_wins(tx, [wins.key_of(win) for win, _ in due])
    return [
        save_win(tx, begin_attempt(win, tx.now, lease))
        if tx.one(wins, wins.key_of(win)) == win and not park_if_held(tx, win)
        else None
        for win, lease in due
    ]


@metric_label("end")
def end_attempts(tx: Tx, results: list[tuple[Win, WebhookResult]]) -> list[Win]:
    tx.lock(wins, [wins.key_of(win) for win, _ in results])
    return [
        save_win(tx, end_attempt(tx.one(wins, wins.key_of(win)), win.attempts, result, tx.now))
        for win, result in results
    ]


def _alert_operator(win: Win, result: WebhookResult) -> None:
    if win.state == WinState.FAILED:
        log.error("win %s has failed, and waits for an operator: %s", win.draw_id, win.last_error)
    elif win.state == WinState.COMPENSATED and not result.error:
        log.error("win %s was delivered after an operator confirmed that it was not", win.draw_id)
    elif win.state == WinState.VOIDED and not result.error:
        log.error("win %s was delivered by a call that was under way when it was voided", win.draw_id)


KIND = DeliveryKind(
    "webhook",
    start=queue_for_worker,
    normalise_award=normalise_award,
    resend=Win.resend,
    refresh_terms=refresh_success_body,
    workers=[call_webhooks],
)

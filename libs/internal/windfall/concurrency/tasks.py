"""Tasks that continue after their caller has gone."""

import asyncio
import logging
from collections.abc import Awaitable, Coroutine, Iterable
from typing import Any, TypeVar

from windfall.concurrency.fairness import BACKGROUND, current_caller
from windfall.errors import Overloaded, Refusal, WindfallError, unknown_outcome

log = logging.getLogger(__name__)

T = TypeVar("T")

_background_tasks: set[asyncio.Task[Any]] = set()


async def shielded(work: Coroutine[Any, Any, T]) -> T:
    """Await the remaining steps of a saga. They continue if the caller hangs up and cancels its handler.

    A saga stores its refusals, and returns them. One that is raised would deny the first step's write.
    """
    task = asyncio.create_task(work)
    if (caller := current_caller.get()) is not BACKGROUND:
        caller.sagas.append(task)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        run_in_background(task)
        raise
    if isinstance(error := task.exception(), WindfallError):
        raise after_first_write(error)
    return task.result()


async def finish_all(steps: Iterable[Awaitable[object]]) -> None:
    """Run steps at once. If one fails, the others still finish before its error is raised."""
    for outcome in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


def after_first_write(error: WindfallError) -> WindfallError:
    """What to tell the caller when a saga's later step fails, and the saga is left to be resumed."""
    return unknown_outcome(error, "a later step") if isinstance(error, Overloaded | Refusal) else error


def run_in_background(task: asyncio.Task[Any]) -> None:
    """Keep a task that nobody awaits. A shutdown waits for it."""
    _background_tasks.add(task)
    task.add_done_callback(_on_done)


async def wait_for_background_tasks(seconds: float) -> None:
    loop = asyncio.get_running_loop()
    if tasks := [task for task in list(_background_tasks) if task.get_loop() is loop]:
        await asyncio.wait(tasks, timeout=seconds)


def _on_done(task: asyncio.Task[Any]) -> None:
    _background_tasks.discard(task)
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, WindfallError):
        log.error("work failed after its caller left", exc_info=error)

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from windfall.errors import Overloaded, Unavailable, WindfallError

log = logging.getLogger(__name__)

T = TypeVar("T")

_survivors: set[asyncio.Task[Any]] = set()


async def outlive(work: Coroutine[Any, Any, T]) -> T:
    """Await a request's later steps. They go on even if the caller hangs up, which cancels its handler."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        leave_running(task)
        raise
    try:
        return task.result()
    except Overloaded as overload:  # it would tell the caller that nothing was written
        raise Unavailable from overload


def leave_running(task: asyncio.Task[Any]) -> None:
    """Nobody awaits it, but a shutdown does."""
    _survivors.add(task)
    task.add_done_callback(_forget)


async def wait_for_survivors(seconds: float) -> None:
    loop = asyncio.get_running_loop()
    if ours := [task for task in list(_survivors) if task.get_loop() is loop]:
        await asyncio.wait(ours, timeout=seconds)


def _forget(task: asyncio.Task[Any]) -> None:
    _survivors.discard(task)
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, WindfallError):
        log.error("work failed after its caller left", exc_info=error)

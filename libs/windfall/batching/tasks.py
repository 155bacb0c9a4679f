import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from windfall.errors import WindfallError

log = logging.getLogger(__name__)

T = TypeVar("T")

_survivors: set[asyncio.Task[Any]] = set()


async def outlive(work: Coroutine[Any, Any, T]) -> T:
    """Await work that must go on even if the caller hangs up, which cancels a handler at any await."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        _survivors.add(task)
        task.add_done_callback(_forget)
        raise
    return task.result()


async def wait_for_survivors(seconds: float) -> None:
    loop = asyncio.get_running_loop()
    if ours := [task for task in list(_survivors) if task.get_loop() is loop]:
        await asyncio.wait(ours, timeout=seconds)


def _forget(task: asyncio.Task[Any]) -> None:
    _survivors.discard(task)
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, WindfallError):
        log.error("work failed after its caller left", exc_info=error)

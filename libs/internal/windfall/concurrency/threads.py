"""Threads that refuse work, without a fault, once they have been shut down."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from windfall.errors import Unavailable

T = TypeVar("T")


class Threads(ThreadPoolExecutor):
    """A batcher can still hold work when its process stops, as a critical item outlives its caller. To that
    work the shutdown is an outage: a recovery worker or the outbox takes it up later."""

    _is_stopped = False

    def submit(self, work: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        if self._is_stopped:
            raise Unavailable("the process is stopping")
        return super().submit(work, *arguments, **options)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_stopped = True
        super().shutdown(wait, cancel_futures=cancel_futures)

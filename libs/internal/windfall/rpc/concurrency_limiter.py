"""Load shedding and graceful shutdown for external calls."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from windfall.errors import Overloaded, Unavailable

REQUESTS_PER_CALL = 5  # this many requests in a Batch call cost about as much as one call
_SHUTTING_DOWN = "this server is shutting down"


class ConcurrencyLimiter:
    """Counts the external calls in progress, and refuses the excess before any work is spent on it.

    `close` refuses new external calls and waits for the rest. The server still accepts internal calls
    meanwhile, which sagas need when several services share a process.
    """

    def __init__(self, max_calls: int) -> None:
        self._max_calls = max_calls
        self._in_progress = 0
        self._closed = False
        self._drained = asyncio.Event()
        self._streams: set[asyncio.Timeout] = set()

    def enter(self, request: Any, *, is_urgent: bool) -> int:
        """Returns the call's weight, to be passed to `leave`."""
        if self._closed:
            raise Unavailable(_SHUTTING_DOWN)
        if self._in_progress >= self._max_calls and not is_urgent:
            raise Overloaded
        weight = 1 + len(getattr(request, "requests", ())) // REQUESTS_PER_CALL
        self._in_progress += weight
        return weight

    def leave(self, weight: int) -> None:
        self._in_progress -= weight
        if self._closed and not self._in_progress:
            self._drained.set()

    @contextlib.asynccontextmanager
    async def until_closed(self) -> AsyncIterator[None]:
        """Wraps a stream, which never ends by itself. It is not counted, and `close` ends it."""
        if not self._closed:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None) as stream:
                    self._streams.add(stream)
                    try:
                        yield
                        return
                    finally:
                        self._streams.discard(stream)
        raise Unavailable(_SHUTTING_DOWN)

    async def close(self, seconds: float) -> None:
        self._closed = True
        for stream in self._streams:
            stream.reschedule(0)
        if self._in_progress:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._drained.wait(), seconds)

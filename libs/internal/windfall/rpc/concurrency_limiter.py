import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from windfall.errors import Overloaded, Unavailable

REQUESTS_PER_CALL = 5  # so many requests of a Batch call cost about as much as a call of their own
_SHUTTING_DOWN = "this server is shutting down"


class ConcurrencyLimiter:
    """Counts outside calls in, and turns the excess away before any work is spent on it.

    Closing it lets them finish while the server still takes our own calls, which their later steps need
    when services share a process.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._inside = 0
        self._closed = False
        self._emptied = asyncio.Event()
        self._streams: set[asyncio.Timeout] = set()

    def enter(self, request: Any, *, is_urgent: bool) -> int:
        """Gives the weight to leave with."""
        if self._closed:
            raise Unavailable(_SHUTTING_DOWN)
        if self._inside >= self._room and not is_urgent:
            raise Overloaded
        weight = 1 + len(getattr(request, "requests", ())) // REQUESTS_PER_CALL
        self._inside += weight
        return weight

    def leave(self, weight: int) -> None:
        self._inside -= weight
        if self._closed and not self._inside:
            self._emptied.set()

    @contextlib.asynccontextmanager
    async def until_closed(self) -> AsyncIterator[None]:
        """For a stream, which never finishes. It takes no room, and is ended when the door closes."""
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
        if self._inside:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._emptied.wait(), seconds)

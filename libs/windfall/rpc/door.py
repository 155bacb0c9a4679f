import asyncio
import contextlib
from typing import Any

from windfall.errors import Overloaded, Unavailable

REQUESTS_PER_CALL = 5  # so many requests of a Batch call cost about as much as a call of their own


class Door:
    """Counts outside calls in, and turns the excess away before any work is spent on it.

    Closing it lets them finish while the server still takes our own calls, which their later steps need
    when services share a process.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._inside = 0
        self._closed = False
        self._emptied = asyncio.Event()

    def enter(self, request: Any) -> int:
        """Gives the weight to leave with."""
        if self._closed:
            raise Unavailable("this server is shutting down")
        if self._inside >= self._room:
            raise Overloaded
        weight = 1 + len(getattr(request, "requests", ())) // REQUESTS_PER_CALL
        self._inside += weight
        return weight

    def leave(self, weight: int) -> None:
        self._inside -= weight
        if self._closed and not self._inside:
            self._emptied.set()

    async def close(self, seconds: float) -> None:
        self._closed = True
        if self._inside:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._emptied.wait(), seconds)

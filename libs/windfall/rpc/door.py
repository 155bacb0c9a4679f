import asyncio
import contextlib

from windfall.errors import Unavailable


class Door:
    """Counts outside calls in. Closing it lets them finish while the server still takes our own calls,
    which their later steps need when services share a process."""

    def __init__(self) -> None:
        self._inside = 0
        self._closed = False
        self._emptied = asyncio.Event()

    def __enter__(self) -> None:
        if self._closed:
            raise Unavailable("this server is shutting down")
        self._inside += 1

    def __exit__(self, *_: object) -> None:
        self._inside -= 1
        if self._closed and not self._inside:
            self._emptied.set()

    async def close(self, seconds: float) -> None:
        self._closed = True
        if self._inside:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._emptied.wait(), seconds)

"""Keeps the queue inside gRPC short, so that batches are large and overload is refused at once.

gRPC hands Python one call in every few turns of the event loop. If each call began as it arrived, its work
would lengthen those turns until calls were taken up only as fast as they finished. The excess would then wait
inside gRPC, where it can join no batch, and where the concurrency limiter can't see it.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from windfall.concurrency import Batcher
from windfall.rpc.sizes import Size
from windfall.values import MAX_BATCH

LARGE_CALL_OPERATIONS = 20
# gRPC can't be asked what it holds. If no call comes during this many round trips, it seems empty.
LULL_ROUND_TRIPS = 5
# A stream brings this many calls in this time. Slower traffic has lulls, which a timer would miss.
STREAM_CALLS, STREAM_SECONDS = 4, 0.002
# Heavy traffic has no lull, so work also begins after this many calls, or this many light ones in a row.
MAX_ARRIVALS, MAX_LIGHT_ARRIVALS = 300, 10


class Intake:
    """Holds writes and large calls back until the calls behind them have been admitted or refused.

    Each lull starts as much work as the largest Batch call holds, for which callers take turns. `round_trip`
    waits for an event that comes the same way as calls do. A timer would take a late thread for a lull.
    """

    def __init__(self, round_trip: Callable[[], Awaitable[None]]) -> None:
        self._round_trip = round_trip
        self._arrivals = self._light_in_a_row = 0
        self._last_was_light = asyncio.Event()
        self._starts = Batcher(self._wait_for_lull, max_batch=MAX_BATCH)

    def count_arrival(self, *, is_light: bool) -> None:
        self._arrivals += 1
        self._light_in_a_row = self._light_in_a_row + 1 if is_light else 0
        (self._last_was_light.set if is_light else self._last_was_light.clear)()

    async def wait_to_start(self, size: Size) -> None:
        await self._starts.submit_all([None] * (size.operations // size.per_item), critical=True)

    async def _wait_for_lull(self, items: list[None]) -> list[None]:
        last = self._arrivals + MAX_ARRIVALS

        def may_wait() -> bool:
            return self._arrivals < last and self._light_in_a_row < MAX_LIGHT_ARRIVALS

        while may_wait() and not await self._is_lull():
            while may_wait() and await self._are_heavy_calls_coming():
                pass
        return items

    async def _is_lull(self) -> bool:
        seen = self._arrivals
        for _ in range(LULL_ROUND_TRIPS):
            await self._round_trip()
            if self._arrivals > seen:
                return False
        return True

    async def _are_heavy_calls_coming(self) -> bool:
        """Round trips would slow a stream of calls by a tenth, so a timer waits for it to end."""
        seen = self._arrivals
        with suppress(TimeoutError):
            async with asyncio.timeout(STREAM_SECONDS):
                await self._last_was_light.wait()
                return False
        return self._arrivals >= seen + STREAM_CALLS

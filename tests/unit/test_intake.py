"""The concurrency limiter, fed as gRPC feeds it: one call in every two turns of the event loop."""

import asyncio
from contextlib import suppress

from windfall.concurrency import Caller, current_caller
from windfall.errors import Overloaded
from windfall.rpc.concurrency_limiter import ConcurrencyLimiter
from windfall.rpc.intake import MAX_ARRIVALS, MAX_LIGHT_ARRIVALS, Intake
from windfall.rpc.sizes import Size

SMALL, LARGE = Size(), Size(100)


async def round_trip():
    await asyncio.sleep(0)
    await asyncio.sleep(0)


class Process:
    """No call ever finishes. `started` has each call's caller, and how many had been taken up by then."""

    def __init__(self, max_calls):
        self.limiter = ConcurrencyLimiter(max_calls, Intake(round_trip))
        self.taken_up, self.started = 0, []

    async def handle(self, name, size):
        self.taken_up += 1
        current_caller.set(caller := Caller(name))
        with suppress(Overloaded):
            self.limiter.enter(caller, size, is_urgent=False)
            await self.limiter.wait_to_start(size, is_write=name == "writer")
            self.started.append((name, self.taken_up))

    async def take_up(self, calls):
        async with asyncio.TaskGroup() as handlers:
            for call in calls:
                handlers.create_task(self.handle(*call))
                await round_trip()

    async def flood(self, name, size, *, until_started):
        """Three large calls, and then calls with no lull, until enough of the three have started."""

        def calls():
            yield from [("early", LARGE)] * 3
            while sum(name == "early" for name, _ in self.started) < until_started:
                assert self.taken_up < 100_000, "the large calls starve"
                yield name, size

        await self.take_up(calls())


async def test_the_whole_backlog_is_admitted_or_refused_before_any_large_call_starts():
    await (process := Process(max_calls=100)).take_up([("a", LARGE)] * 60)
    assert process.started == [("a", 60)] * 5


async def test_a_small_call_starts_at_once_and_another_callers_large_one_passes_the_greedy_callers():
    calls = [("greedy", LARGE)] * 40 + [("small", SMALL), ("other", LARGE)]
    await (process := Process(max_calls=1500)).take_up(calls)
    assert process.started[0] == ("small", 41)
    assert process.started.index(("other", 42)) <= 11 and len(process.started) == len(calls)


async def test_work_goes_on_in_a_flood_that_has_no_lull():
    await (process := Process(max_calls=63)).flood("early", LARGE, until_started=3)
    assert [taken_up >= MAX_ARRIVALS for _, taken_up in process.started] == [True] * 3


async def test_steady_small_calls_hold_a_large_one_back_only_briefly():
    await (process := Process(max_calls=1500)).flood("small", SMALL, until_started=3)
    assert max(taken_up for name, taken_up in process.started if name == "early") < 2 * MAX_LIGHT_ARRIVALS


async def test_a_lone_write_starts_at_once_and_those_that_come_behind_it_start_together():
    await (process := Process(max_calls=1500)).take_up([("writer", SMALL)] * 60 + [("reader", SMALL)])
    assert process.started == [("writer", 1), ("reader", 61)] + [("writer", 61)] * 59


async def test_a_stream_of_writes_is_awaited_without_a_round_trip_for_each():
    trips = []

    async def counted_round_trip():
        trips.append(await round_trip())

    process = Process(max_calls=1500)
    process.limiter = ConcurrencyLimiter(1500, Intake(counted_round_trip))
    await process.take_up([("writer", SMALL)] * 200)
    assert process.started[1:] == [("writer", 200)] * 199 and len(trips) < 100


async def test_calls_that_come_steadily_but_leave_lulls_are_no_stream(monkeypatch):
    monkeypatch.setattr("windfall.rpc.intake.STREAM_SECONDS", 0)  # two turns, which bring one call
    delays = [round_trip]

    async def quick_after_the_first():
        if delays:
            await delays.pop()()

    process = Process(max_calls=1500)
    process.limiter = ConcurrencyLimiter(1500, Intake(quick_after_the_first))
    await process.take_up([("writer", SMALL)] * 200)
    assert process.started[1][1] < 10

"""Running a server until it is told to stop."""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable

import uvloop

GC_THRESHOLD = 50_000  # a batch makes thousands of objects, and almost no cycles


def run_until_signalled(serve: Callable[[Callable[[], Awaitable[None]]], Awaitable[None]]) -> None:
    """`serve` starts the server, and then awaits the function that it is given."""

    async def run() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)

        async def signalled() -> None:
            gc.freeze()  # otherwise every full collection walks all the imported modules
            gc.set_threshold(GC_THRESHOLD)
            await stop.wait()

        await serve(signalled)

    uvloop.run(run())

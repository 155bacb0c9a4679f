"""Waits for a condition, and makes calls race each other."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from windfall.errors import WindfallError

Item = TypeVar("Item")
T = TypeVar("T")


def eventually(condition: Callable[[], T | None], seconds: float = 30) -> T:
    """Poll until the condition returns something true, and return that."""
    deadline, pause_seconds = time.monotonic() + seconds, 0.01
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause_seconds)
        pause_seconds = min(pause_seconds * 1.3, 0.2)  # polling must not starve what it waits for
    return result


def at_once(action: Callable[[Item], T], items: Iterable[Item]) -> list[T | WindfallError]:
    """Run the action on every item at once, in threads. Returns each result, or the error raised."""
    items = list(items)
    start = threading.Barrier(len(items))

    def attempt(item: Item) -> T | WindfallError:
        start.wait()
        try:
            return action(item)
        except WindfallError as error:
            return error

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(attempt, items))

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from windfall.errors import WindfallError


def eventually(condition, seconds=30):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def at_once(action, items):
    """Release a thread per item together. Gives each one's result, or the WindfallError that it raised."""
    items = list(items)
    start = threading.Barrier(len(items))

    def attempt(item):
        start.wait()
        try:
            return action(item)
        except WindfallError as error:
            return error

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(attempt, items))

"""Rebuilding the index in place, so that it answers, and takes events, all the while."""

from collections.abc import Callable, Iterable
from itertools import islice

from google.protobuf.message import Message

from windfall.query.events import records_of
from windfall.query.index import Index
from windfall.values import MINUTE, system_clock

EVENTS_PER_PUT = 5000
CLOCK_SKEW = MINUTE  # a consumer's clock may be this far behind


async def reindex(
    index: Index, history: Iterable[Message], progress: Callable[[int], object]
) -> tuple[int, int]:
    """Gives the records written, and those removed. `history` must not have begun to read."""
    started, written, events = system_clock(), 0, iter(history)
    while batch := list(islice(events, EVENTS_PER_PUT)):
        await index.put(records := records_of(batch))
        written += len(records)
        progress(written)
    # What neither this nor a consumer has written since is in no service's records.
    return written, await index.prune(started - CLOCK_SKEW)

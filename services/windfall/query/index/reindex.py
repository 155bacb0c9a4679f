"""Rebuilding the index in place, while it goes on answering queries and taking events."""

from collections.abc import Callable, Iterable
from itertools import islice

from google.protobuf.message import Message

from windfall.query.events import to_records
from windfall.query.index import RecordIndex
from windfall.query.index.archive import without_archived
from windfall.query.index.removals import put_records
from windfall.store import Store
from windfall.values import MINUTE, system_clock

EVENTS_PER_PUT = 5000
CLOCK_SKEW = MINUTE  # a consumer's clock may be this far behind


async def rebuild_index(
    store: Store, index: RecordIndex, history: Iterable[Message], progress: Callable[[int], object]
) -> tuple[int, int]:
    """Returns the numbers of records written and removed. `history` must not have started reading yet."""
    started, written, events = system_clock(), 0, iter(history)
    while batch := list(islice(events, EVENTS_PER_PUT)):
        await put_records(store, index, records := await without_archived(store, to_records(batch)))
        written += len(records)
        progress(written)
    # A record that neither this run nor a consumer has written since the start exists in no service.
    return written, await index.prune(started - CLOCK_SKEW)

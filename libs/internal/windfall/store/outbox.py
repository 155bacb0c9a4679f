"""Writes a transaction's events to the outbox, as a few large rows instead of one row for each."""

from windfall.api.events.v1.events_pb2 import Parcel
from windfall.store.schema import OutboxRow, outbox
from windfall.store.transaction import Tx
from windfall.telemetry import traces
from windfall.values import SECOND, system_clock

EVENTS_PER_ROW = 500
# How long other processes leave a row to the one that is sending it. A second sender only causes duplicates.
LEASE = 3 * SECOND


def write_events(tx: Tx, source: str) -> list[OutboxRow]:
    rows, traceparent = [], traces.traceparent()
    for start in range(0, len(tx.events), EVENTS_PER_ROW):
        parcel, row_id = Parcel(), tx.new_id()
        for index, (key, event) in enumerate(tx.events[start : start + EVENTS_PER_ROW]):
            envelope = parcel.envelopes.add(
                id=f"{row_id}-{index}",
                source=source,
                type=event.DESCRIPTOR.full_name,
                key=key,
                traceparent=traceparent,
                data=event.SerializeToString(),
            )
            envelope.time.FromMicroseconds(tx.now)
        now = system_clock()
        rows.append(tx.add(outbox, OutboxRow(row_id, now, now + LEASE, parcel.SerializeToString())))
    return rows

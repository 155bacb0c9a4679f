"""A transaction's events go into the outbox as a few large rows, not a row each."""

from windfall.api.events.v1.events_pb2 import Parcel
from windfall.store.schema import OutboxRow, outbox
from windfall.store.transaction import Tx
from windfall.telemetry import traces
from windfall.values import SECOND, system_clock

EVENTS_PER_PARCEL = 500
# How long a parcel is left to the process that holds it. A second sender only causes duplicates.
LEASE = 3 * SECOND


def pack(tx: Tx, source: str) -> list[OutboxRow]:
    rows, traceparent = [], traces.traceparent()
    for start in range(0, len(tx.events), EVENTS_PER_PARCEL):
        parcel, parcel_id = Parcel(), tx.new_id()
        for place, (key, event) in enumerate(tx.events[start : start + EVENTS_PER_PARCEL]):
            envelope = parcel.envelopes.add(
                id=f"{parcel_id}-{place}",
                source=source,
                type=event.DESCRIPTOR.full_name,
                key=key,
                traceparent=traceparent,
                data=event.SerializeToString(),
            )
            envelope.time.FromMicroseconds(tx.now)
        now = system_clock()
        rows.append(tx.add(outbox, OutboxRow(parcel_id, now, now + LEASE, parcel.SerializeToString())))
    return rows

"""Putting rebuilt events back in their producer's outbox, from which any of its replicas publishes them."""

from collections.abc import Iterable, Iterator

from windfall.api.events.v1.events_pb2 import Envelope, Parcel
from windfall.runtime.service import PastEvent
from windfall.store import Database, Operator, Tx, log_action
from windfall.store.event_ids import event_id
from windfall.store.outbox import EVENTS_PER_ROW
from windfall.store.schema import OutboxRow, outbox
from windfall.values import system_clock

MAX_ROW_BYTES = 512 * 1024


def to_envelope(source: str, past: PastEvent) -> Envelope:
    envelope = Envelope(
        id=event_id(past.user_id, past.event),
        source=source,
        type=past.event.DESCRIPTOR.full_name,
        key=past.user_id,
        data=past.event.SerializeToString(),
    )
    envelope.time.FromMicroseconds(past.happened_at)
    return envelope


def resend(database: Database, envelopes: Iterable[Envelope], operator: Operator) -> int:
    """Returns how many it wrote."""
    sent = 0
    for parcel in _parcels(envelopes):
        database.write_blocking(_add_to_outbox, [(parcel, operator)])
        sent += len(parcel.envelopes)
    return sent


def _parcels(envelopes: Iterable[Envelope]) -> Iterator[Parcel]:
    parcel, size = Parcel(), 0
    for envelope in envelopes:
        parcel.envelopes.append(envelope)
        size += len(envelope.data)
        if len(parcel.envelopes) == EVENTS_PER_ROW or size >= MAX_ROW_BYTES:
            yield parcel
            parcel, size = Parcel(), 0
    if parcel.envelopes:
        yield parcel


def _add_to_outbox(tx: Tx, parcels: list[tuple[Parcel, Operator]]) -> list[OutboxRow]:
    """The rows are due at once, because this process has no relay to send them."""
    now = system_clock()
    for parcel, operator in parcels:
        log_action(tx, operator, "resend events", after={"events": len(parcel.envelopes)})
    return [tx.add(outbox, OutboxRow(tx.new_id(), now, now, each.SerializeToString())) for each, _ in parcels]

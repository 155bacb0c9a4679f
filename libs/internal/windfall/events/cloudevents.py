"""Envelopes as Kafka records, in CloudEvents' binary mode."""

from functools import lru_cache
from typing import Any

from confluent_kafka import Message
from google.protobuf.timestamp_pb2 import Timestamp

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.values import MAX_ID_LENGTH

_SOURCE_PREFIX = "/windfall/"


def to_headers(envelope: Envelope) -> list[tuple[str, str | bytes | None]]:
    headers: list[tuple[str, str | bytes | None]] = [
        ("ce_specversion", "1.0"),
        ("ce_id", envelope.id),
        ("ce_source", _SOURCE_PREFIX + envelope.source),
        ("ce_type", envelope.type),
        ("ce_time", _format_time(envelope.time.seconds, envelope.time.nanos)),
        ("content-type", "application/protobuf"),
    ]
    if envelope.traceparent:
        headers.append(("traceparent", envelope.traceparent))
    return headers


def from_record(record: Message) -> Envelope:
    """Never fails, because a malformed record must reach the consumer, to be skipped or dead-lettered."""
    headers: dict[str, Any] = dict(record.headers() or ())
    position = f"{record.topic()}-{record.partition()}-{record.offset()}"
    return Envelope(
        id=_text(headers.get("ce_id"))[:MAX_ID_LENGTH] or position,
        source=_text(headers.get("ce_source")).removeprefix(_SOURCE_PREFIX),
        type=_text(headers.get("ce_type")),
        key=_text(record.key()),
        traceparent=_text(headers.get("traceparent")),
        data=record.value() or b"",
    )


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


@lru_cache(maxsize=64)  # the events of one outbox row share one time
def _format_time(seconds: int, nanos: int) -> str:
    return Timestamp(seconds=seconds, nanos=nanos).ToJsonString()

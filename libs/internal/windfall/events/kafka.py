"""Kafka: one topic per producing service, and one consumer group per consuming service."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import confluent_kafka as kafka
from confluent_kafka.admin import AdminClient

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.concurrency import Batcher
from windfall.concurrency.threads import Threads
from windfall.errors import Unavailable
from windfall.events import cloudevents
from windfall.events.acknowledgements import Acknowledgements
from windfall.events.relay import EventsTooLarge
from windfall.settings import CannotStart, Settings
from windfall.store import Database
from windfall.values import system_clock

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
METADATA_REFRESH_SECONDS = 10  # how soon an added partition is seen
_TOO_LARGE = (kafka.KafkaError.MSG_SIZE_TOO_LARGE, kafka.KafkaError.RECORD_LIST_TOO_LARGE)


def name_of(settings: Settings, service: str) -> str:
    """A service's topic, and its consumer group."""
    return f"{settings.namespace}.{service}"


def connection(settings: Settings) -> dict[str, Any]:
    if not settings.kafka:
        raise CannotStart("set WINDFALL_KAFKA to Kafka's bootstrap servers, as host:port")
    config = {
        "bootstrap.servers": settings.kafka,
        "reconnect.backoff.max.ms": 1000,
        "topic.metadata.refresh.interval.ms": METADATA_REFRESH_SECONDS * 1000,
        "logger": log,
    }
    return config | settings.kafka_options


def administrator(settings: Settings) -> AdminClient:
    try:
        return AdminClient(connection(settings))
    except kafka.KafkaException as error:
        raise CannotStart(f"WINDFALL_KAFKA_OPTIONS: {error.args[0].str()}") from None


@contextmanager
def errors_as_outage() -> Iterator[None]:
    try:
        yield
    except kafka.KafkaException as error:
        raise Unavailable(f"Kafka: {error.args[0].str()}") from error


class Publisher:
    def __init__(self, settings: Settings, service: str, catalog: Database) -> None:
        self._topic = name_of(settings, service)
        self._acknowledgements = Acknowledgements(self._topic, catalog)
        unlimited = {"message.max.bytes": 10**9}  # so that the topic's own limit decides
        self._config = (
            unlimited
            | connection(settings)
            | {
                "enable.idempotence": True,
                "partitioner": "murmur2_random",  # as Java's clients place keys
                "linger.ms": 1000,  # each send is flushed, so this only keeps it from leaving in dribs
                "message.timeout.ms": TIMEOUT_SECONDS * 1000,
            }
        )
        self._producer: kafka.Producer | None = None
        self._thread = Threads(1, f"{service}-publish")
        # Each send costs a request for every partition, so the service's databases share one.
        self._sends: Batcher[list[Envelope], list[Envelope]] = Batcher(self._send_all)

    async def publish(self, envelopes: list[Envelope]) -> None:
        refused = await self._sends.submit(envelopes, critical=True)
        await self._acknowledgements.record_gaps()
        if refused:
            raise EventsTooLarge(refused)

    async def _send_all(self, groups: list[list[Envelope]]) -> list[list[Envelope]]:
        envelopes = [each for group in groups for each in group]
        refused = await asyncio.get_running_loop().run_in_executor(self._thread, self._send, envelopes)
        ids = {each.id for each in refused}
        return [[each for each in group if each.id in ids] if ids else [] for group in groups]

    def _send(self, envelopes: list[Envelope]) -> list[Envelope]:
        """Returns the events that are too large even when they are sent alone."""
        refused = self._send_together(envelopes)
        if not refused or len(envelopes) == 1:
            return refused
        # A broker refuses a whole batch that is over its topic's limit, and librdkafka doesn't split one.
        middle = len(refused) // 2
        return self._send(refused[:middle]) + self._send(refused[middle:])

    def _send_together(self, envelopes: list[Envelope]) -> list[Envelope]:
        """Returns those that Kafka refused for their size."""
        # Only a delivery report says that Kafka has a message.
        reports: list[tuple[Envelope, kafka.KafkaError | None]] = []
        now = system_clock()

        def report(envelope: Envelope, error: kafka.KafkaError | None, record: Any = None) -> None:
            reports.append((envelope, error))
            if not error:
                self._acknowledgements.add(record.partition(), record.offset(), now)

        if self._producer is None:
            self._producer = kafka.Producer(self._config)
        try:
            for envelope in envelopes:
                try:
                    self._producer.produce(
                        self._topic,
                        envelope.data,
                        envelope.key,
                        headers=cloudevents.to_headers(envelope),
                        on_delivery=partial(report, envelope),
                    )
                except kafka.KafkaException as error:
                    if error.args[0].code() not in _TOO_LARGE:
                        raise
                    report(envelope, error.args[0])
            self._producer.flush(TIMEOUT_SECONDS + 1)
        except (kafka.KafkaException, BufferError) as error:
            self._producer = None  # an idempotent producer doesn't recover from a fatal error
            raise Unavailable(f"Kafka: {error}") from error
        outages = [failure for _, failure in reports if failure and failure.code() not in _TOO_LARGE]
        if outages or len(reports) < len(envelopes):
            # If Kafka answers, the producer may be stuck on the leaders of a topic that was deleted.
            with suppress(kafka.KafkaException):
                self._producer.list_topics(self._topic, timeout=0.2)
                self._producer = None
            raise Unavailable(f"Kafka: {next(iter(outages), 'no delivery report')}")
        return [envelope for envelope, failure in reports if failure]

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

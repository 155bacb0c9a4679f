"""Kafka: one topic per producing service, and one consumer group per consuming service."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import confluent_kafka as kafka
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.errors import Unavailable
from windfall.events import cloudevents
from windfall.events.consumer import Consumer
from windfall.settings import CannotStart, Settings
from windfall.telemetry.metrics import CONSUMER_LAG, Reading

log = logging.getLogger(__name__)

EVENTS_PER_BATCH = 2000
GATHER_SECONDS = 0.1  # after a batch's first event, for more to arrive
COMMIT_INTERVAL_MS = 200
TIMEOUT_SECONDS = 10


def name_of(settings: Settings, service: str) -> str:
    """A service's topic, and its consumer group."""
    return f"{settings.namespace}.{service}"


def connection(settings: Settings) -> dict[str, Any]:
    if not settings.kafka:
        raise CannotStart("set WINDFALL_KAFKA to Kafka's bootstrap servers, as host:port")
    config = {"bootstrap.servers": settings.kafka, "reconnect.backoff.max.ms": 1000, "logger": log}
    return config | settings.kafka_options


def administrator(settings: Settings) -> AdminClient:
    try:
        return AdminClient(connection(settings))
    except kafka.KafkaException as error:
        raise CannotStart(f"WINDFALL_KAFKA_OPTIONS: {error.args[0].str()}") from None


def create_topics(settings: Settings, services: Iterable[str]) -> None:
    admin = administrator(settings)
    topics = [NewTopic(name_of(settings, service), settings.kafka_partitions) for service in services]
    for topic, created in admin.create_topics(topics, request_timeout=3 * TIMEOUT_SECONDS).items():
        try:
            created.result()
        except kafka.KafkaException as error:
            if error.args[0].code() != kafka.KafkaError.TOPIC_ALREADY_EXISTS:
                raise CannotStart(
                    f"can't create {topic} at {settings.kafka}: {error.args[0].str()}"
                ) from None


class Publisher:
    def __init__(self, settings: Settings, service: str) -> None:
        self._topic = name_of(settings, service)
        self._config = connection(settings) | {
            "enable.idempotence": True,
            "partitioner": "murmur2_random",  # as Java's clients place keys
            "linger.ms": 1000,  # each send is flushed, so this only keeps it from leaving in dribs
            "message.timeout.ms": TIMEOUT_SECONDS * 1000,
        }
        self._producer: kafka.Producer | None = None
        self._thread = ThreadPoolExecutor(1, f"{service}-publish")

    async def publish(self, envelopes: list[Envelope]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._send, envelopes)

    def _send(self, envelopes: list[Envelope]) -> None:
        # Only a delivery report says that Kafka has a message.
        reports: list[kafka.KafkaError | None] = []

        def report(error: kafka.KafkaError | None, _: object) -> None:
            reports.append(error)

        if self._producer is None:
            self._producer = kafka.Producer(self._config)
        try:
            for envelope in envelopes:
                self._producer.produce(
                    self._topic,
                    envelope.data,
                    envelope.key,
                    headers=cloudevents.to_headers(envelope),
                    on_delivery=report,
                )
            self._producer.flush(TIMEOUT_SECONDS + 1)
        except (kafka.KafkaException, BufferError) as error:
            self._producer = None  # an idempotent producer doesn't recover from a fatal error
            raise Unavailable(f"Kafka: {error}") from error
        if len(reports) < len(envelopes) or any(reports):
            raise Unavailable(f"Kafka: {next(filter(None, reports), 'no delivery report')}")

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


class ConsumerReader:
    """Feeds a consumer, and moves its offsets only past what has been committed to SQL."""

    def __init__(self, settings: Settings, consumer: Consumer[Any]) -> None:
        self._consumer = consumer
        self._kafka = kafka.Consumer(
            connection(settings)
            | {
                "group.id": name_of(settings, consumer.name),
                "enable.auto.offset.store": False,
                "auto.offset.reset": "earliest",
                "auto.commit.interval.ms": COMMIT_INTERVAL_MS,
                "session.timeout.ms": 6000,  # how long a killed replica's partitions wait
                "heartbeat.interval.ms": 1000,
                "queued.max.messages.kbytes": 8192,
                "fetch.queue.backoff.ms": 20,
            }
        )
        self._next: dict[tuple[str | None, int | None], int] = {}  # to apply, by partition
        self._kafka.subscribe(
            [name_of(settings, source) for source in consumer.sources],
            on_assign=lambda *_: self._next.clear(),
        )
        self._thread = ThreadPoolExecutor(1, f"{consumer.name}-consume")
        self._batch: list[kafka.Message] = []

    async def run_once(self) -> bool:
        # A batch is kept until it is applied, so that no later offset can be stored past it.
        if not self._batch:
            self._batch = await asyncio.get_running_loop().run_in_executor(
                self._thread, fetch, self._kafka, self._consumer.name, GATHER_SECONDS
            )
        self._next |= {(r.topic(), r.partition()): r.offset() or 0 for r in reversed(self._batch)}
        await self._consumer.deliver([cloudevents.from_record(record) for record in self._batch])
        for last in {(record.topic(), record.partition()): record for record in self._batch}.values():
            self._next[last.topic(), last.partition()] = (last.offset() or 0) + 1
            # If the partition was revoked meanwhile, its new owner applies these again.
            with contextlib.suppress(kafka.KafkaException):
                self._kafka.store_offsets(last)
        self._batch = []
        return True

    def lag(self) -> Reading:
        """Uses the end offsets that the last fetches reported, so it makes no request to Kafka."""
        behind = 0
        for place in self._kafka.assignment():
            _, end = self._kafka.get_watermark_offsets(place, cached=True)
            behind += max(end - self._next.get((place.topic, place.partition), end), 0)
        return CONSUMER_LAG.reading(behind, self._consumer.name)

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._kafka.close)
        self._thread.shutdown()


def fetch(source: kafka.Consumer, name: str, gather_seconds: float) -> list[kafka.Message]:
    first = source.poll(0.5)
    records = [] if first is None else [first, *source.consume(EVENTS_PER_BATCH - 1, gather_seconds)]
    for error in filter(None, (record.error() for record in records)):
        log.warning("%s's consumer: %s", name, error)
    return [record for record in records if not record.error()]

"""Events that every replica hears as they happen. They change no record, so none is kept or tried again."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import confluent_kafka as kafka

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.errors import Unavailable
from windfall.events import cloudevents
from windfall.events.consumer import Subscription
from windfall.events.kafka import connection, fetch, name_of
from windfall.settings import Settings
from windfall.values import system_clock

log = logging.getLogger(__name__)

A = TypeVar("A")

ASK_SECONDS = 2


class Listener(Generic[A]):
    def __init__(self, name: str, app: A, subscriptions: Sequence[Subscription[A, Any]]) -> None:
        self.name = name
        self.sources = sorted({subscription.source for subscription in subscriptions})
        self._app, self._subscriptions = app, subscriptions

    async def deliver(self, envelopes: Sequence[Envelope]) -> None:
        for each in self._subscriptions:
            own = [envelope for envelope in envelopes if envelope.type == each.event.DESCRIPTOR.full_name]
            try:
                if own:
                    await each.handle(self._app, [each.event.FromString(envelope.data) for envelope in own])
            except Exception:
                if own[1:]:  # so that a poison message silences no other
                    for envelope in own:
                        await self.deliver([envelope])
                else:
                    log.exception("%s passes over event %s", self.name, own[0].id)


class Tail:
    """Feeds a listener from every partition, from the moment that it was made. It joins no group."""

    def __init__(self, settings: Settings, listener: Listener[Any]) -> None:
        self._listener, self._since_ms = listener, system_clock() // 1000
        self._topics = [name_of(settings, source) for source in listener.sources]
        self._kafka = kafka.Consumer(
            connection(settings)
            | {
                "group.id": name_of(settings, listener.name),  # librdkafka insists on one
                "enable.auto.commit": False,
                "enable.auto.offset.store": False,
                "queued.max.messages.kbytes": 8192,
                "fetch.queue.backoff.ms": 20,
            }
        )
        self._thread = ThreadPoolExecutor(1, f"{listener.name}-tail")

    async def run_once(self) -> bool:
        records = await asyncio.get_running_loop().run_in_executor(self._thread, self._fetch)
        await self._listener.deliver([cloudevents.from_record(record) for record in records])
        return True

    def _fetch(self) -> list[kafka.Message]:
        try:
            if not self._kafka.assignment():
                self._kafka.assign([place for topic in self._topics for place in self._starts(topic)])
        except kafka.KafkaException as error:
            raise Unavailable(f"Kafka: {error.args[0].str()}") from error
        return fetch(self._kafka, self._listener.name, gather_seconds=0.02)

    def _starts(self, topic: str) -> list[kafka.TopicPartition]:
        numbers = self._kafka.list_topics(topic, ASK_SECONDS).topics[topic].partitions
        wanted = [kafka.TopicPartition(topic, number, self._since_ms) for number in numbers]
        # The ends are read first, so that an event which comes meanwhile is found by its time.
        ends = {each.partition: self._kafka.get_watermark_offsets(each, ASK_SECONDS)[1] for each in wanted}
        return [
            kafka.TopicPartition(topic, each.partition, ends[each.partition]) if each.offset < 0 else each
            for each in self._kafka.offsets_for_times(wanted, ASK_SECONDS)
        ]

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._kafka.close)
        self._thread.shutdown()

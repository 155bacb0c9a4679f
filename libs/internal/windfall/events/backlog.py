"""Waiting for the events that exist now to be applied. Blocking, for tools and tests."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

import confluent_kafka as kafka
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]

from windfall.errors import Unavailable
from windfall.events.kafka import TIMEOUT_SECONDS, administrator, name_of
from windfall.settings import Settings
from windfall.store import Database
from windfall.store.schema import outbox
from windfall.values import Micros, system_clock

POLL_SECONDS = 0.02


class Backlog:
    def __init__(
        self,
        settings: Settings,
        databases: Mapping[str, Sequence[Database]],
        sources: Mapping[str, Sequence[str]],
    ) -> None:
        """Both are by service. `sources` names the services that it consumes."""
        self._databases, self._sources = databases, sources
        self._topics = {
            consumer: {name_of(settings, source) for source in own}
            for consumer, own in sources.items()
            if own
        }
        self._group_of = partial(name_of, settings)
        self._admin = None if settings.data else administrator(settings)

    def wait(self, seconds: float, consumers: Collection[str] = ()) -> bool:
        """Whether every event written before this call was applied in time: by these consumers, or by all."""
        deadline, now = time.monotonic() + seconds, system_clock()
        sources = {source for name in consumers for source in self._sources.get(name, ())}
        for name, databases in self._databases.items():
            if (name in sources or not consumers) and not all(
                _until(deadline, partial(_sent, database, now)) for database in databases
            ):
                return False
        if self._admin is None:  # embedded: a row leaves the outbox only once it has been applied
            return True
        try:
            ends, awaited = self._ends(self._admin), self._topics.keys() & (consumers or self._topics)
            return all(_until(deadline, partial(self._passed, name, ends)) for name in awaited)
        except kafka.KafkaException as error:
            raise Unavailable(f"Kafka: {error.args[0].str()}") from error

    def _ends(self, admin: AdminClient) -> dict[tuple[str, int], int]:
        topics = admin.list_topics(timeout=TIMEOUT_SECONDS).topics
        wanted = {
            kafka.TopicPartition(topic, partition): OffsetSpec.latest()  # type: ignore[no-untyped-call]
            for topic in set().union(*self._topics.values()) & set(topics)
            for partition in topics[topic].partitions
        }
        found = admin.list_offsets(wanted, request_timeout=TIMEOUT_SECONDS) if wanted else {}
        return {(place.topic, place.partition): end.result().offset for place, end in found.items()}

    def _passed(self, consumer: str, ends: dict[tuple[str, int], int]) -> bool:
        assert self._admin is not None
        group = self._group_of(consumer)
        request = [kafka.ConsumerGroupTopicPartitions(group)]
        answer = self._admin.list_consumer_group_offsets(request, request_timeout=TIMEOUT_SECONDS)[group]
        done = {(place.topic, place.partition): place.offset for place in answer.result().topic_partitions}
        return all(
            done.get(place, 0) >= end for place, end in ends.items() if place[0] in self._topics[consumer]
        )


def _sent(database: Database, before: Micros) -> bool:
    return not database.read_blocking(lambda view: view.any_due(outbox, "created_at", before))


def _until(deadline: float, condition: Callable[[], bool]) -> bool:
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True

"""A consumer's side of gaps: it records one, and goes on from the oldest event that is left."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

import confluent_kafka as kafka
from confluent_kafka.admin import OffsetSpec  # type: ignore[attr-defined]

from windfall.errors import Transient, unwrap
from windfall.events.gaps import Gap, Partition, record_gaps
from windfall.events.kafka import TIMEOUT_SECONDS, administrator, errors_as_outage
from windfall.settings import Settings
from windfall.store import Database
from windfall.store.saving import save_values
from windfall.store.schema import SavedValue, saved_values
from windfall.values import system_clock

log = logging.getLogger(__name__)

T = TypeVar("T")

RETRY_SECONDS = 2
_NEVER_READ = kafka.KafkaError(kafka.KafkaError._NO_OFFSET).str()


class GapWatcher:
    """Watches the partitions of one replica's consumer, whose `auto.offset.reset` is `error`.

    librdkafka stops at an offset that has passed retention, or was truncated away. It can't tell that a topic
    was created again if the new one has reached the old offset, so the topics' ids are compared too. They
    are kept in SQL, because Kafka deletes a group's offsets along with the topic.
    """

    def __init__(self, settings: Settings, thread: Executor, catalog: Database) -> None:
        self._settings, self._thread, self._catalog = settings, thread, catalog
        self._stopped: dict[Partition, str] = {}  # with librdkafka's reason
        self._stored_ids: dict[Partition, str] = {}
        self._next_attempt = 0.0

    @property
    def has_stopped(self) -> bool:
        return bool(self._stopped)

    def notice(self, record: kafka.Message) -> bool:
        """Takes a record that holds an error. Returns whether the next `check` will deal with it."""
        error, topic, number = record.error(), record.topic(), record.partition()
        if error and error.code() == kafka.KafkaError._AUTO_OFFSET_RESET and topic and number is not None:
            self._stopped[Partition(topic, number)] = error.str()
            return True
        return False

    async def check(self, source: kafka.Consumer, topic_ids: Mapping[str, str]) -> None:
        """Call it between batches. An outage doesn't stop the caller, whose polls keep it in its group."""
        if time.monotonic() >= self._next_attempt:
            try:
                await self._check(source, topic_ids)
            except Transient as error:
                log.warning("the check for lost events waits: %s", error)
                self._next_attempt = time.monotonic() + RETRY_SECONDS

    async def _check(self, source: kafka.Consumer, topic_ids: Mapping[str, str]) -> None:
        with errors_as_outage():
            assigned = _assignment(source)  # makes no request
        self._stopped = {each: why for each, why in self._stopped.items() if each in assigned}
        ids = {each: topic_ids[each.topic] for each in assigned if each.topic in topic_ids}
        new_ids = dict(ids.items() - self._stored_ids.items())
        rows = [SavedValue(f"topic-id:{each.short_name}", topic_id) for each, topic_id in new_ids.items()]
        stored = await self._catalog.get_all(saved_values, [(row.name,) for row in rows])
        replaced = {
            each: "the topic was deleted and created again"
            for each, row, before in zip(new_ids, rows, stored, strict=True)
            if before and before != row
        }
        if reasons := self._stopped | replaced:
            await self._pass_gaps(source, reasons)
            self._stopped = {}
        for outcome in await self._catalog.write_all(save_values, rows, critical=True):
            unwrap(outcome)
        self._stored_ids |= new_ids

    async def _pass_gaps(self, source: kafka.Consumer, reasons: dict[Partition, str]) -> None:
        """A gap is stored before it is passed, so a crash can't hide one."""
        starts, now = await self._in_thread(self._oldest_offsets, reasons), system_clock()
        # A group that has never read a partition has missed nothing, if the partition is still whole.
        gaps = [
            Gap(each, now, why) for each, why in reasons.items() if starts[each] or _NEVER_READ not in why
        ]
        await record_gaps(self._catalog, gaps)
        await self._in_thread(self._restart, source, starts)

    def _oldest_offsets(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        admin = administrator(self._settings)  # a new one, which remembers no deleted topic's leaders
        wanted = {kafka.TopicPartition(*each): OffsetSpec.earliest() for each in partitions}  # type: ignore[no-untyped-call]
        found = admin.list_offsets(wanted, request_timeout=TIMEOUT_SECONDS)
        return {Partition(each.topic, each.partition): start.result().offset for each, start in found.items()}

    def _restart(self, source: kafka.Consumer, starts: dict[Partition, int]) -> None:
        """A seek would be refused where librdkafka has stopped, so the partitions are assigned afresh."""
        offsets = [kafka.TopicPartition(*each, start) for each, start in starts.items()]
        if _rebalances_incrementally(self._settings.kafka_options):
            source.incremental_unassign(offsets)
            assign = partial(source.incremental_assign, offsets)
        else:  # the others go on from their committed offsets
            others = [kafka.TopicPartition(*each) for each in _assignment(source) - starts.keys()]
            source.unassign()
            assign = partial(source.assign, offsets + others)
        try:  # without this commit, the next owner of an idle partition would meet the same gap
            source.commit(offsets=offsets, asynchronous=False)
        finally:
            assign()

    async def _in_thread(self, call: Callable[..., T], *arguments: object) -> T:
        with errors_as_outage():
            return await asyncio.get_running_loop().run_in_executor(self._thread, call, *arguments)


def _assignment(source: kafka.Consumer) -> set[Partition]:
    return {Partition(each.topic, each.partition) for each in source.assignment()}


def _rebalances_incrementally(options: Mapping[str, str]) -> bool:
    return (
        options.get("partition.assignment.strategy") == "cooperative-sticky"
        or options.get("group.protocol") == "consumer"
    )

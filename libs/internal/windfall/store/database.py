"""One database of one service: its write queues, which commit in groups, and its readers."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from random import Random
from typing import Any, TypeVar

from prometheus_client import Histogram
from sqlalchemy.exc import DBAPIError

from windfall.concurrency import Batcher, FairSemaphore
from windfall.concurrency.threads import Threads
from windfall.errors import Outcome, Unavailable, unwrap
from windfall.settings import Settings
from windfall.store import engines, failures
from windfall.store.breaker import CircuitBreaker
from windfall.store.committer import Committer
from windfall.store.poller import Poller, evaluate
from windfall.store.schema import OutboxRow
from windfall.store.table import Key, R, Table
from windfall.store.transaction import Tx
from windfall.store.use_case import Prepare, UseCase, label_of
from windfall.store.view import View
from windfall.store.writer_probe import WriterProbe
from windfall.telemetry.metrics import BATCH_SIZE
from windfall.values import Clock, Micros

log = logging.getLogger(__name__)

# Admitted requests need far fewer, so only a stalled database reaches this.
MAX_WAITING_LOOKUPS = 100_000
SNAPSHOT_THREADS = 2

C = TypeVar("C")
T = TypeVar("T")


class Database:
    def __init__(
        self, settings: Settings, service: str, shard: int | None, clock: Clock, random: Random
    ) -> None:
        self.url = engines.locate(settings, service, shard)
        self.position = "catalog" if shard is None else str(shard)
        self.name = f"{service}_{self.position}"
        self.is_catalog = shard is None
        self.topology = topology = settings.topology
        self.on_outbox_rows: Callable[[list[OutboxRow]], None] = lambda outbox_rows: None
        self.breaker = CircuitBreaker(self.name, self.ping)
        self._last_write_failed = False
        self._settings = settings
        self._committer = Committer(
            service,
            engines.writer(self.url),
            lambda connection: Tx(
                engines.require_primary(connection),
                topology,
                catalog=self.is_catalog,
                now=_read_clock(clock),
                random=random,
            ),
        )
        self.sent_outbox_ids = self._committer.sent_ids
        self._reader = engines.reader(self.url)
        self._snapshot_engine = engines.maintainer(self.url)
        self._write_thread = Threads(1, f"{self.name}-write")
        self._read_threads = Threads(engines.READERS, f"{self.name}-read")
        # Reads wait here, where callers take turns. A second read for each thread keeps the threads busy.
        self._read_turns = FairSemaphore(2 * engines.READERS)
        self._snapshot_threads = Threads(SNAPSHOT_THREADS, f"{self.name}-snapshot")
        self._writer_probe = WriterProbe(self._committer, self._write_thread)
        self.poller = Poller(self._read_for_server)  # the store shares one for each server
        self._write_lock = asyncio.Lock()
        self._queues: dict[UseCase[Any, Any], Batcher[Any, Any]] = {}
        self._lookups: Batcher[tuple[Table[Any], Key], Any] = Batcher(
            lambda wanted: self.read(partial(_look_up, wanted)),
            max_waiting=MAX_WAITING_LOOKUPS,
            when_full=Unavailable,  # not Overloaded, because a look-up may follow its request's write
        )

    @property
    def is_down(self) -> bool:
        """Whether it is known to be silent, or the last write met an outage. It asks the database nothing."""
        return self.breaker.is_open or self._last_write_failed

    def ping(self) -> None:
        self.read_blocking(lambda view: view.connection.exec_driver_sql("SELECT 1").scalar())

    async def write(self, use_case: UseCase[C, T], command: C, *, critical: bool = False) -> T:
        """Run a use case in one transaction with the other commands that wait for it. Returns after the
        commit.

        The use case must be a module-level function, because each function has its own write queue. A
        request's first write may be refused under load, or dropped if its caller has gone. A saga's other
        steps, consumers and recovery workers pass `critical` to prevent both.
        """
        return await self._queue(use_case).submit(command, critical=critical)

    async def write_all(
        self,
        use_case: UseCase[C, T],
        commands: Sequence[C],
        *,
        critical: bool = False,
        prepare: Prepare[C] | None = None,
    ) -> list[Outcome[T]]:
        """A use case's queue keeps the `prepare` of its first write."""
        return await self._queue(use_case, prepare).submit_all(commands, critical=critical)

    def write_blocking(self, use_case: UseCase[C, T], commands: list[C]) -> list[T]:
        """For tools, which have no write queue."""
        return [unwrap(outcome) for outcome in self._committer.run(use_case, commands, [])]

    async def can_write(self) -> bool:
        """For health checks. It answers within a second."""
        return not self.breaker.is_open and await self._writer_probe.passes()

    @property
    def has_just_committed(self) -> bool:
        return self._writer_probe.is_proven

    async def read(self, query: Callable[[View], T], *, primary: bool = True) -> T:
        read = partial(self.read_blocking, query, primary=primary)
        loop = asyncio.get_running_loop()
        async with self._read_turns:
            return await loop.run_in_executor(self._read_threads, self.breaker.call, read)

    async def poll(self, *expressions: str) -> list[Any]:
        """The values of SQL expressions, which share a statement with other workers'. See `polls.py`."""
        if not expressions:
            return []
        answers = {} if self.breaker.is_open else await self.poller.ask(expressions)
        answers = answers or await self.read(partial(evaluate, expressions))
        return [answers[each] for each in expressions]

    async def _read_for_server(self, query: Callable[[View], T]) -> T:
        """It reads other databases too, so its failure must not open this one's breaker."""
        read = partial(self.read_blocking, query, retry=False)
        return await asyncio.get_running_loop().run_in_executor(self._read_threads, read)

    async def get(self, table: Table[R], key: Key) -> R | None:
        """A row as committed now. Concurrent callers share one statement."""
        row: R | None = await self._lookups.submit((table, key))
        return row

    async def get_all(self, table: Table[R], keys: Sequence[Key]) -> list[R | None]:
        return [unwrap(row) for row in await self._lookups.submit_all([(table, key) for key in keys])]

    async def read_snapshot(self, query: Callable[[View], T]) -> T:
        """Run a slow read in one snapshot, on a thread and a connection that requests don't use."""

        def run() -> T:
            with self.snapshot(primary=True) as view:
                return query(view)

        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._snapshot_threads, self.breaker.call, run
            )
        except DBAPIError as error:
            if failures.is_outage(error):
                raise Unavailable from error
            raise

    @contextmanager
    def snapshot(self, *, primary: bool = False) -> Iterator[View]:
        """A blocking view of the whole database at one moment. With `primary`, never of a replica."""
        with self._snapshot_engine.connect() as connection:
            engines.require_primary(connection, primary).exec_driver_sql("BEGIN")
            yield View(connection, self.topology, catalog=self.is_catalog)

    def close(self) -> None:
        self.breaker.stop()
        self._write_thread.shutdown()
        self._read_threads.shutdown()
        self._snapshot_threads.shutdown(wait=False, cancel_futures=True)
        self._committer.engine.dispose()
        self._reader.dispose()

    def _queue(self, use_case: UseCase[C, T], prepare: Prepare[C] | None = None) -> Batcher[C, T]:
        if use_case not in self._queues:
            name = label_of(use_case)
            self._queues[use_case] = Batcher(
                partial(self._commit, use_case, prepare, BATCH_SIZE.labels(self._committer.service, name)),
                name=f"{self.name} {name}",
                max_batch=self._settings.lane_batch,
                max_waiting=self._settings.lane_room,
                lock=self._write_lock,
            )
        return self._queues[use_case]

    async def _commit(
        self, use_case: UseCase[C, T], prepare: Prepare[C] | None, sizes: Histogram, commands: list[C]
    ) -> Sequence[Outcome[T]]:
        sizes.observe(len(commands))
        if prepare:
            commands = await prepare(commands)
        outbox_rows: list[OutboxRow] = []
        run = partial(self._run_batch, use_case, commands, outbox_rows)
        outcomes = await asyncio.get_running_loop().run_in_executor(
            self._write_thread, copy_context().run, run
        )
        if outbox_rows:
            self.on_outbox_rows(outbox_rows)
        return outcomes

    def _run_batch(
        self, use_case: UseCase[C, T], commands: list[C], outbox_rows: list[OutboxRow]
    ) -> Sequence[Outcome[T]]:
        outcomes: list[Outcome[T]] = []

        def run() -> None:
            outcomes.extend(self._committer.run(use_case, commands, outbox_rows))
            # The last outcome is the latest news, as a batch that fails is run again in halves.
            if isinstance(last := outcomes[-1], Unavailable) and isinstance(last.__cause__, DBAPIError):
                raise last

        try:
            self.breaker.call(run)
        except Unavailable as outage:
            self._last_write_failed = True
            return outcomes or [outage] * len(commands)
        self._last_write_failed = False
        return outcomes

    def read_blocking(self, query: Callable[[View], T], *, primary: bool = False, retry: bool = True) -> T:
        try:
            with self._reader.connect() as connection:
                engines.require_primary(connection, primary)
                return query(View(connection, self.topology, catalog=self.is_catalog))
        except DBAPIError as error:
            if retry and error.connection_invalidated:  # the pool's connection had gone stale
                return self.read_blocking(query, primary=primary, retry=False)
            if not failures.is_outage(error):
                raise
            log.warning("%s can't read: %s", self.name, error.orig)
            raise Unavailable from error


def _read_clock(clock: Clock) -> Outcome[Micros]:
    try:
        return clock()
    except Unavailable as error:
        return error


def _look_up(wanted: list[tuple[Table[Any], Key]], view: View) -> list[Any]:
    with view.in_one_statement():
        for table in dict.fromkeys(table for table, _ in wanted):
            view.load(table, (key for owner, key in wanted if owner is table))
    return [view.get(table, key) for table, key in wanted]

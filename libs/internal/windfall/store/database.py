"""One database of one service: its write queues, which commit in groups, and its readers."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from random import Random
from typing import Any, TypeVar

from prometheus_client import Histogram
from sqlalchemy.exc import DBAPIError

from windfall.concurrency import Batcher
from windfall.errors import Outcome, Unavailable, unwrap
from windfall.settings import Settings
from windfall.store import engines
from windfall.store.committer import Committer
from windfall.store.schema import OutboxRow
from windfall.store.table import Key, R, Table
from windfall.store.transaction import Tx
from windfall.store.use_case import UseCase, label_of
from windfall.store.view import View
from windfall.telemetry.metrics import BATCH_SIZE
from windfall.values import Clock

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
        self._settings = settings
        self._committer = Committer(
            service,
            engines.writer(self.url),
            lambda connection: Tx(connection, topology, catalog=self.is_catalog, now=clock(), random=random),
        )
        self._reader = engines.reader(self.url)
        self._snapshot_engine = engines.maintainer(self.url)
        self._write_thread = ThreadPoolExecutor(1, f"{self.name}-write")
        self._read_threads = ThreadPoolExecutor(engines.READERS, f"{self.name}-read")
        self._snapshot_threads = ThreadPoolExecutor(SNAPSHOT_THREADS, f"{self.name}-snapshot")
        self._write_lock = asyncio.Lock()
        self._queues: dict[UseCase[Any, Any], Batcher[Any, Any]] = {}
        self._lookups: Batcher[tuple[Table[Any], Key], Any] = Batcher(
            lambda wanted: self.read(partial(_look_up, wanted)), max_waiting=MAX_WAITING_LOOKUPS
        )

    async def write(self, use_case: UseCase[C, T], command: C, *, critical: bool = False) -> T:
        """Run a use case in one transaction with the other commands that wait for it. Returns after the
        commit.

        The use case must be a module-level function, because each function has its own write queue. A
        request's first write may be refused under load, or dropped if its caller has gone. A saga's other
        steps, consumers and recovery workers pass `critical` to prevent both.
        """
        return await self._queue(use_case).submit(command, critical=critical)

    async def write_all(
        self, use_case: UseCase[C, T], commands: Sequence[C], *, critical: bool = False
    ) -> list[Outcome[T]]:
        return await self._queue(use_case).submit_all(commands, critical=critical)

    def write_blocking(self, use_case: UseCase[C, T], commands: list[C]) -> list[T]:
        """For tools, while no service runs."""
        return [unwrap(outcome) for outcome in self._committer.run(use_case, commands, [])]

    async def read(self, query: Callable[[View], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._read_threads, self.read_blocking, query)

    async def get(self, table: Table[R], key: Key) -> R | None:
        """A row as committed now. Concurrent callers share one statement."""
        row: R | None = await self._lookups.submit((table, key))
        return row

    async def get_all(self, table: Table[R], keys: Sequence[Key]) -> list[R | None]:
        return [unwrap(row) for row in await self._lookups.submit_all([(table, key) for key in keys])]

    async def read_snapshot(self, query: Callable[[View], T]) -> T:
        """Run a slow read in one snapshot, on a thread and a connection that requests don't use."""

        def run() -> T:
            with self.snapshot() as view:
                return query(view)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._snapshot_threads, run)
        except DBAPIError as error:
            if engines.is_outage(error):
                raise Unavailable from error
            raise

    @contextmanager
    def snapshot(self) -> Iterator[View]:
        """A blocking view of the whole database at one moment."""
        with self._snapshot_engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield View(connection, self.topology, catalog=self.is_catalog)

    def close(self) -> None:
        self._write_thread.shutdown()
        self._read_threads.shutdown()
        self._snapshot_threads.shutdown(wait=False, cancel_futures=True)
        self._committer.engine.dispose()
        self._reader.dispose()

    def _queue(self, use_case: UseCase[C, T]) -> Batcher[C, T]:
        if use_case not in self._queues:
            name = label_of(use_case)
            self._queues[use_case] = Batcher(
                partial(self._commit, use_case, BATCH_SIZE.labels(self._committer.service, name)),
                name=f"{self.name} {name}",
                max_batch=self._settings.lane_batch,
                max_waiting=self._settings.lane_room,
                lock=self._write_lock,
            )
        return self._queues[use_case]

    async def _commit(
        self, use_case: UseCase[C, T], sizes: Histogram, commands: list[C]
    ) -> Sequence[Outcome[T]]:
        sizes.observe(len(commands))
        outbox_rows: list[OutboxRow] = []
        run = partial(self._committer.run, use_case, commands, outbox_rows)
        outcomes = await asyncio.get_running_loop().run_in_executor(
            self._write_thread, copy_context().run, run
        )
        if outbox_rows:
            self.on_outbox_rows(outbox_rows)
        return outcomes

    def read_blocking(self, query: Callable[[View], T], *, retry: bool = True) -> T:
        try:
            with self._reader.connect() as connection:
                return query(View(connection, self.topology, catalog=self.is_catalog))
        except DBAPIError as error:
            if retry and error.connection_invalidated:  # the pool's connection had gone stale
                return self.read_blocking(query, retry=False)
            if not engines.is_outage(error):
                raise
            log.warning("%s can't read: %s", self.name, error.orig)
            raise Unavailable from error


def _look_up(wanted: list[tuple[Table[Any], Key]], view: View) -> list[Any]:
    for table in {table for table, _ in wanted}:
        view.load(table, (key for owner, key in wanted if owner is table))
    return [view.get(table, key) for table, key in wanted]

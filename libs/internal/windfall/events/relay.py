"""Sends a database's outbox, at least once."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from opentelemetry.trace import SpanKind

from windfall.api.events.v1.events_pb2 import Envelope, Parcel
from windfall.concurrency.retry import retry_transient
from windfall.errors import unwrap
from windfall.store import Database, Tx
from windfall.store.outbox import LEASE
from windfall.store.schema import OutboxRow, outbox
from windfall.telemetry import traces
from windfall.values import system_clock

Publish: TypeAlias = Callable[[list[Envelope]], Awaitable[None]]

ROWS_PER_SEND = 20
MAX_ROWS_IN_MEMORY = 200
# After a send, more rows gather. No caller waits on this, and every consumer gets larger batches.
GATHER_SECONDS = 0.1


class Relay:
    """This process's own rows come straight from their commit, so the usual path reads nothing. A sweep
    finds the rest: those that a crash left, or that didn't fit in memory."""

    def __init__(self, database: Database, publish: Publish, sweep_seconds: float) -> None:
        self._database = database
        self._publish = publish
        self._sweep_seconds = sweep_seconds
        self._fresh: deque[OutboxRow] = deque(maxlen=MAX_ROWS_IN_MEMORY)
        self._woken = asyncio.Event()
        self._next_sweep = 0.0
        database.on_outbox_rows = self._take_fresh

    async def run_once(self) -> bool:
        if not self._fresh and self._next_sweep > time.monotonic():
            self._woken.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._next_sweep - time.monotonic()):
                    await self._woken.wait()
        if self._next_sweep <= time.monotonic():
            overdue = await self._sweep()
            self._next_sweep = 0 if overdue else time.monotonic() + self._sweep_seconds
            await self._send(overdue)
        await self.send_fresh()
        if len(self._fresh) < ROWS_PER_SEND and self._next_sweep:
            await asyncio.sleep(GATHER_SECONDS)
        return True

    async def send_fresh(self) -> None:
        await self._send([self._fresh.popleft() for _ in range(min(len(self._fresh), ROWS_PER_SEND))])

    def _take_fresh(self, rows: list[OutboxRow]) -> None:
        self._fresh += rows
        self._woken.set()

    async def _sweep(self) -> list[OutboxRow]:
        due = outbox.c.due_at <= system_clock()
        rows = await self._database.read(
            lambda view: view.select(outbox, due, order_by=[outbox.c.due_at], limit=ROWS_PER_SEND)
        )
        leased = await self._database.write_all(_lease, [row.id for row in rows], critical=True)
        return [row for row in map(unwrap, leased) if row]

    async def _send(self, rows: list[OutboxRow]) -> None:
        if rows:
            envelopes = [envelope for row in rows for envelope in Parcel.FromString(row.parcel).envelopes]
            causes, name = traces.remote_spans(each.traceparent for each in envelopes), self._database.name
            with traces.batch_span(
                f"{name} outbox", causes, {"windfall.batch_size": len(envelopes)}, SpanKind.PRODUCER
            ):
                await retry_transient(f"sending the events of {name}", lambda: self._publish(envelopes))
            # If this fails, the sweep sends them again, which consumers expect.
            await self._database.write_all(_forget, [row.id for row in rows], critical=True)


def _lease(tx: Tx, ids: list[str]) -> list[OutboxRow | None]:
    tx.lock(outbox, [(id,) for id in ids])
    now = system_clock()
    rows = [tx.get(outbox, (id,)) for id in ids]
    return [
        tx.put(outbox, row._replace(due_at=now + LEASE)) if row and row.due_at <= now else None
        for row in rows
    ]


def _forget(tx: Tx, ids: list[str]) -> list[None]:
    for id in ids:
        tx.delete(outbox, (id,))
    return [None] * len(ids)

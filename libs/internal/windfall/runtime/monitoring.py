"""Serves /metrics, and refreshes the gauges that it shows."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa
from prometheus_client import start_http_server

from windfall.runtime.service import App, Service
from windfall.settings import CannotStart
from windfall.store import Database, Table, View
from windfall.store.schema import dead_letters, outbox
from windfall.telemetry import metrics
from windfall.values import SECOND, Micros, system_clock

REFRESH_SECONDS = 5


@contextmanager
def serving_metrics(address: str) -> Iterator[None]:
    host, _, port = address.rpartition(":")
    try:
        server, _ = start_http_server(int(port), host.strip("[]"))
    except (OSError, ValueError, OverflowError):
        raise CannotStart(
            f"can't serve metrics on {address}: is it a free HOST:PORT of this machine?"
        ) from None
    with server:
        yield
        server.shutdown()


async def read_database(service: Service, app: App, database: Database) -> bool:
    """A worker that refreshes one database's gauges. While the database is down, they keep their values."""
    readings = partial(_readings, service, database, app.clock())
    metrics.GAUGES.latest[database.name] = await database.read(lambda view: list(readings(view)))
    await asyncio.sleep(REFRESH_SECONDS)
    return True


async def read_process(readings: Callable[[], Iterable[metrics.Reading]]) -> bool:
    metrics.GAUGES.latest["process"] = list(readings())
    return False


def _readings(service: Service, database: Database, now: Micros, view: View) -> Iterator[metrics.Reading]:
    yield metrics.OUTBOX_AGE.reading(_age(view, outbox, system_clock()), service.name, database.position)
    yield metrics.DEAD_LETTERS.reading(
        view.count(dead_letters, dead_letters.c.state == "waiting"), service.name
    )
    for table in service.schema.tables:
        if "tried_at" in table.fields:
            age = _age(view, table, now, table.c.tried_at.is_not(None))
            yield metrics.UNFINISHED_AGE.reading(age, service.name, table.name)
    yield from service.readings(view)


def _age(view: View, table: Table[Any], now: Micros, *where: sa.ColumnElement[bool]) -> float:
    oldest = sa.select(sa.func.min(table.c.created_at)).where(*where)
    found = [view.connection.execute(oldest.select_from(part)).scalar() for part in view.parts(table)]
    return max(now - int(min(filter(None, found), default=now)), 0) / SECOND

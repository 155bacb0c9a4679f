"""The routine audit. It reads only what was written since its checkpoint, and adds that to the counts there.

It never reports a breach by itself. If the counts don't add up, the full audit says what is wrong. A change
that it has missed, such as one that release 0.1.0 made without a stamp, therefore costs only time.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import sqlalchemy as sa

from windfall.audit.checkpoint import Checkpoint
from windfall.audit.excerpts import Excerpt, unfinished
from windfall.runtime.auditor import STUCK_SECONDS, Auditor, AuditReport
from windfall.store import Schema, View
from windfall.values import MINUTE, Micros

# A row is stamped before it commits, and by another clock than ours, so each run reads this much again.
OVERLAP = MINUTE


def audit_from(
    path: Path,
    auditor: Auditor,
    wait_seconds: float,
    stuck_seconds: float = STUCK_SECONDS,
    *,
    on_mismatch: Callable[[], object] = lambda: None,
) -> AuditReport:
    """The checkpoint moves on only when the books are proven."""
    with closing(Checkpoint(path, _describe_suite(auditor))) as checkpoint:
        next_since = max(_next_since(auditor), checkpoint.since or 0)
        report = auditor.audit(wait_seconds, stuck_seconds, checkpoint)
        if not report.breaches:
            if report.is_proven:
                checkpoint.save(next_since)
            return report
        on_mismatch()
        report = auditor.audit(wait_seconds, stuck_seconds)
        if report.is_proven:  # so it is the checkpoint that is out of date
            checkpoint.start_over()
            next_since = _next_since(auditor)
            if auditor.audit(wait_seconds, stuck_seconds, checkpoint).is_proven:
                checkpoint.save(next_since)
        return report


def _describe_suite(auditor: Auditor) -> str:
    """A release may change the rules, and a reshard moves the rows."""
    databases = [each for store in auditor.stores.values() for each in store.databases]
    names = [Path(each.url.database or "").name for each in databases]
    return repr((version("windfall"), databases[0].topology.tables, names))


def _next_since(auditor: Auditor) -> Micros:
    """Call this before reading. Whatever is written from now on has this stamp or a later one."""
    latest = [0]
    waiting: list[Micros] = []
    for store in auditor.stores.values():
        for database in store.databases:
            with database.snapshot() as view:
                latest += _latest_stamps(view, store.schema)
                waiting += _unfinished_stamps(view, store.schema)
    # If our own clock is fast, it must not take the checkpoint past records that have yet to be written.
    return min(auditor.clock() - OVERLAP, max(latest) + 1, *waiting)


def _latest_stamps(view: View, schema: Schema) -> Iterator[Micros]:
    for table in (table for table in schema.tables if ("created_at",) in table.indexes):
        for part in view.parts(table):
            yield view.connection.scalar(sa.select(sa.func.max(part.c.created_at))) or 0


def _unfinished_stamps(view: View, schema: Schema) -> Iterator[Micros]:
    """A saga's later steps don't stamp its row, so the row is read until it is finished."""
    for table in (table for table in schema.tables if "tried_at" in table.fields):
        oldest = Excerpt(view, [unfinished(table)]).select(table, order_by=[table.c.created_at], limit=1)
        yield from (row.created_at for row in oldest)

"""Audits all the services. It only reads, so they may be running."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple, TypeVar

from google.protobuf.message import DecodeError

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.audit import Check, row_name
from windfall.audit.checkpoint import Checkpoint
from windfall.audit.excerpts import Excerpt, unfinished
from windfall.audit.limits import Limit
from windfall.audit.operator_log import log_facts, recent_log_rows
from windfall.audit.recount import LimitRecount
from windfall.audit.running_totals import RunningTotals
from windfall.audit.totals import FactTotals, Mismatch, format_key
from windfall.errors import Refusal
from windfall.events.backlog import Backlog
from windfall.runtime.service import Service
from windfall.settings import Settings
from windfall.store import Database, Store, View, migrating
from windfall.store.schema import DeadLetter, dead_letters
from windfall.values import SECOND, Clock, Micros, system_clock

T = TypeVar("T")

MAX_FINDINGS = 10_000  # of each kind of finding
STUCK_SECONDS = 300
# An event can cause another: a draw is recorded as a win, and the win is paid.
MAX_EVENT_CHAIN = 2


class AuditNote(NamedTuple):
    row: str
    why: str


@dataclass(frozen=True)
class AuditReport:
    checked: dict[Check, int]
    breaches: list[Mismatch]
    in_flight: list[Mismatch] = field(default_factory=list)  # their events have not been consumed yet
    stuck: list[AuditNote] = field(default_factory=list)
    write_offs: list[AuditNote] = field(default_factory=list)
    overruns: list[AuditNote] = field(default_factory=list)  # limits passed while they were being changed
    since: Micros | None = None  # a checkpoint stood for the records before this

    @property
    def is_proven(self) -> bool:
        return not (self.breaches or self.in_flight or self.stuck)


class Auditor:
    def __init__(self, settings: Settings, services: Sequence[Service], clock: Clock = system_clock) -> None:
        self._services, self.clock = services, clock
        self.stores = {service.name: Store(settings, service.schema) for service in services}
        for store in self.stores.values():
            migrating.verify(store)
        self._backlog = Backlog(
            settings,
            {name: store.databases for name, store in self.stores.items()},
            {service.name: [each.source for each in service.subscriptions] for service in services},
        )

    def wait_for_events(self, seconds: float) -> bool:
        """Wait for the events so far, and those that they cause, to be applied."""
        return all(self._backlog.wait(seconds) for _ in range(MAX_EVENT_CHAIN))

    def audit(
        self, wait_seconds: float, stuck_seconds: float = STUCK_SECONDS, checkpoint: Checkpoint | None = None
    ) -> AuditReport:
        """The full audit or, with a checkpoint, the count that `routine_audit.py` builds on."""
        overdue = self.clock() - int(stuck_seconds * SECOND)
        since = checkpoint.since if checkpoint else None
        totals = RunningTotals(checkpoint) if checkpoint else FactTotals()
        with closing(totals):
            self._collect_facts(totals, since)
            report = AuditReport(totals.counts(), [], since=since)
            for each in totals.mismatches():
                if not each.check.spans_databases:
                    _add_finding(report.breaches, each)
            lagging = set()
            # Two databases' snapshots are from different moments, so wait for the events and look again.
            if to_recheck := totals.restart_with_mismatches():
                lagging = {
                    name
                    for name in {check.consumer for check in to_recheck} - {""}
                    if not self._backlog.wait(wait_seconds, [name])
                }
            # Do this before the second pass, or a dead letter that is replayed meanwhile would look lost.
            blocked = self._report_dead_letters(report)
            if to_recheck:
                self._collect_facts(totals, since)
            for each in totals.mismatches():
                if each.may_be_in_flight and (each.check.name, each.key) in blocked:
                    continue
                if each.check.consumer not in lagging or not each.may_be_in_flight:
                    _add_finding(report.breaches, each)
                elif each.since is not None and each.since < overdue:
                    _add_finding(report.stuck, AuditNote(each.rows[0], "its event has not been applied"))
                else:
                    _add_finding(report.in_flight, each)
        self._recount_limits(report, checkpoint)
        for note in self._unfinished(overdue):
            _add_finding(report.stuck, note)
        return report

    def close(self) -> None:
        for store in self.stores.values():
            store.close()

    def _collect_facts(self, totals: FactTotals | RunningTotals, since: Micros | None) -> None:
        for service in self._services:
            for database in self.stores[service.name].databases:
                for view in _views(service, database, since):
                    totals.add(database.name, chain(service.audit(view), log_facts(view)))

    def _recount_limits(self, report: AuditReport, checkpoint: Checkpoint | None) -> None:
        databases = [
            (each, database) for each in self._services for database in self.stores[each.name].databases
        ]
        with closing(LimitRecount(self._limits(), checkpoint)) as recount:
            # The catalogs come last, so that they hold the charge of every finished draw that was read.
            for service, database in sorted(databases, key=lambda pair: pair[1].is_catalog):
                for view in _views(service, database, report.since):
                    recount.add(database.name, service.limit_uses(view))
            for check, uses in recount.counts().items():
                report.checked[check] = report.checked.get(check, 0) + uses
            for each, is_breach in recount.excesses(self._limits()):
                if is_breach:
                    _add_finding(report.breaches, each)
                else:
                    why = (
                        f"{each.check.name} ({each.key}) reached {each.found} of {each.most}, by requests "
                        "that were under way when the limit was set"
                    )
                    _add_finding(report.overruns, AuditNote(each.rows[1], why))

    def _limits(self) -> Iterator[Limit]:
        for service in self._services:
            catalog = self.stores[service.name].catalog
            with catalog.snapshot() as view:
                yield from (each._replace(row=f"{catalog.name}.{each.row}") for each in service.limits(view))

    def _report_dead_letters(self, report: AuditReport) -> set[tuple[str, str]]:
        """Returns the effects that the dead letters block. Those are explained, and so are not breaches."""
        blocked = set()
        for service in self._services:
            with self.stores[service.name].catalog.snapshot() as view:
                for letter in view.scan(dead_letters, dead_letters.c.state.in_(["waiting", "discarded"])):
                    effects = set(_effects(service, letter))
                    blocked |= effects
                    row = f"{service.name}_catalog.{row_name(dead_letters, letter)}"
                    what = "".join(f", and holds back {check} ({key})" for check, key in effects)
                    if letter.state == "waiting":
                        _add_finding(report.stuck, AuditNote(row, f"it waits for an operator{what}"))
                    else:
                        report.write_offs.append(
                            AuditNote(row, f"{letter.actor} discarded it: {letter.reason}{what}")
                        )
        return blocked

    def _unfinished(self, before: Micros) -> Iterator[AuditNote]:
        for store in self.stores.values():
            sagas = [table for table in store.schema.tables if "tried_at" in table.fields]
            for database in store.databases if sagas else ():
                with database.snapshot() as view:
                    rows = Excerpt(view, map(unfinished, sagas))
                    for table in sagas:
                        for row in rows.select(table, table.c.created_at < before, limit=MAX_FINDINGS):
                            yield AuditNote(f"{database.name}.{row_name(table, row)}", "it is unfinished")


def _views(service: Service, database: Database, since: Micros | None) -> Iterator[View]:
    """One snapshot of the database: whole, or in the excerpts that may have changed."""
    with database.snapshot() as view:
        if since is None or service.recent_rows is None:
            yield view
        else:
            groups = chain(service.recent_rows(view, since), [recent_log_rows(since)])
            yield from (Excerpt(view, rows) for rows in groups)


def _add_finding(findings: list[T], finding: T) -> None:
    if len(findings) < MAX_FINDINGS:
        findings.append(finding)


def _effects(service: Service, letter: DeadLetter) -> Iterator[tuple[str, str]]:
    envelope = Envelope.FromString(letter.envelope)
    for each in service.subscriptions:
        if each.effect and each.event.DESCRIPTOR.full_name == envelope.type:
            with suppress(DecodeError, Refusal):  # a malformed event has no known effect
                check, key = each.effect(each.event.FromString(envelope.data))
                yield check, format_key(key)

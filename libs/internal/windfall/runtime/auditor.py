"""The audit of a whole suite. It only reads, and the suite may be running."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from google.protobuf.message import DecodeError

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.audit import Check, row_name
from windfall.audit.tally import Mismatch, Tally, spelled
from windfall.errors import Refusal
from windfall.events.backlog import Backlog
from windfall.runtime.service import Service
from windfall.settings import Settings
from windfall.store import Store, migrating
from windfall.store.schema import DeadLetter, dead_letters
from windfall.values import SECOND, Clock, Micros, system_clock

T = TypeVar("T")

MOST_LISTED = 10_000  # of each kind of finding
STUCK_SECONDS = 300
# An event can cause another: a draw is recorded as a win, and the win is paid.
LONGEST_CHAIN = 2


class Note(NamedTuple):
    row: str
    why: str


@dataclass(frozen=True)
class AuditReport:
    checked: dict[Check, int]
    breaches: list[Mismatch]
    in_flight: list[Mismatch] = field(default_factory=list)  # their consumers have yet to pass their events
    stuck: list[Note] = field(default_factory=list)
    write_offs: list[Note] = field(default_factory=list)

    @property
    def is_proven(self) -> bool:
        return not (self.breaches or self.in_flight or self.stuck)


class Auditor:
    def __init__(self, settings: Settings, services: Sequence[Service], clock: Clock = system_clock) -> None:
        self._services, self._clock = services, clock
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
        return all(self._backlog.wait(seconds) for _ in range(LONGEST_CHAIN))

    def audit(self, wait_seconds: float, stuck_seconds: float = STUCK_SECONDS) -> AuditReport:
        overdue = self._clock() - int(stuck_seconds * SECOND)
        with closing(Tally()) as tally:
            self._count(tally)
            report = AuditReport(tally.counts(), [])
            for each in tally.mismatches():
                if not each.check.spans_databases:
                    _list(report.breaches, each)
            behind = set()
            if doubted := tally.narrow():  # snapshots of two databases are of two moments
                behind = {
                    name
                    for name in {check.consumer for check in doubted} - {""}
                    if not self._backlog.wait(wait_seconds, [name])
                }
            held = self._note_dead_letters(report)  # first, or one replayed meanwhile would look lost
            if doubted:
                self._count(tally)
            for each in tally.mismatches():
                if each.may_be_in_flight and (each.check.name, each.key) in held:
                    continue
                if each.check.consumer not in behind or not each.may_be_in_flight:
                    _list(report.breaches, each)
                elif each.since is not None and each.since < overdue:
                    _list(report.stuck, Note(each.rows[0], "its event has not been applied"))
                else:
                    _list(report.in_flight, each)
        for note in self._unfinished(overdue):
            _list(report.stuck, note)
        return report

    def close(self) -> None:
        for store in self.stores.values():
            store.close()

    def _count(self, tally: Tally) -> None:
        for service in self._services:
            for database in self.stores[service.name].databases:
                with database.snapshot() as view:
                    tally.add(database.name, service.audit(view))

    def _note_dead_letters(self, report: AuditReport) -> set[tuple[str, str]]:
        """Gives the effects that they hold back, which are accounted for and so no breach."""
        held = set()
        for service in self._services:
            with self.stores[service.name].catalog.snapshot() as view:
                for letter in view.scan(dead_letters, dead_letters.c.state != "replayed"):
                    effects = set(_effects(service, letter))
                    held |= effects
                    row = f"{service.name}_catalog.{row_name(dead_letters, letter)}"
                    what = "".join(f", and holds back {check} ({key})" for check, key in effects)
                    if letter.state == "waiting":
                        _list(report.stuck, Note(row, f"it waits for an operator{what}"))
                    else:
                        report.write_offs.append(
                            Note(row, f"{letter.actor} discarded it: {letter.reason}{what}")
                        )
        return held

    def _unfinished(self, before: Micros) -> Iterator[Note]:
        for store in self.stores.values():
            for table in (table for table in store.schema.tables if "tried_at" in table.fields):
                for database in store.databases:
                    with database.snapshot() as view:
                        for row in view.select(
                            table,
                            table.c.tried_at.is_not(None),
                            table.c.created_at < before,
                            limit=MOST_LISTED,
                        ):
                            yield Note(f"{database.name}.{row_name(table, row)}", "it is unfinished")


def _list(findings: list[T], finding: T) -> None:
    if len(findings) < MOST_LISTED:
        findings.append(finding)


def _effects(service: Service, letter: DeadLetter) -> Iterator[tuple[str, str]]:
    envelope = Envelope.FromString(letter.envelope)
    for each in service.subscriptions:
        if each.effect and each.event.DESCRIPTOR.full_name == envelope.type:
            with suppress(DecodeError, Refusal):  # then nobody can tell what it was for
                check, key = each.effect(each.event.FromString(envelope.data))
                yield check, spelled(key)

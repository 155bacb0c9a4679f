"""Finds the effects that lost events never had, and sends those events again. The services keep running."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import islice
from typing import NamedTuple

from google.protobuf.message import DecodeError, Message

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.events.backlog import Backlog
from windfall.events.gaps import close_gaps
from windfall.runtime.repair.findings import EffectState, Findings
from windfall.runtime.repair.resending import resend, to_envelope
from windfall.runtime.service import Service
from windfall.settings import Settings
from windfall.store import Operator, Store, migrating
from windfall.store.event_ids import event_id
from windfall.store.schema import DeadLetter, dead_letters
from windfall.values import system_clock

EVENTS_PER_LOOKUP = 1000
MAX_LISTED = 100
RECHECK_SECONDS = 0.2


class MissingEffect(NamedTuple):
    consumer: str
    envelope: Envelope
    event: Message  # the envelope's data, decoded


@dataclass
class RepairReport:
    checked: int = 0  # events
    resent: int = 0
    # By consumer and type of event. One event can have an effect in several consumers.
    effects: dict[tuple[str, str], Counter[EffectState]] = field(default_factory=lambda: defaultdict(Counter))
    missing: list[MissingEffect] = field(default_factory=list)  # the first few
    gaps_closed: int = 0

    def total(self, *states: EffectState) -> int:
        return sum(counts[state] for counts in self.effects.values() for state in states)


class Repairer:
    def __init__(self, settings: Settings, services: Sequence[Service]) -> None:
        self._settings = settings
        self._services = {service.name: service for service in services}
        self._stores = {service.name: Store(settings, service.schema) for service in services}
        for store in self._stores.values():
            migrating.verify(store)
        self._sources = {each.name: [s.source for s in each.subscriptions] for each in services}
        self._types: dict[str, type[Message]] = {
            each.event.DESCRIPTOR.full_name: each.event
            for service in services
            for each in service.subscriptions
        }
        databases = {name: store.databases for name, store in self._stores.items()}
        self._backlog = Backlog(settings, databases, self._sources)

    async def repair(self, wait_seconds: float, *, dry_run: bool = False, actor: str = "") -> RepairReport:
        """`wait_seconds` is how long consumers get to catch up, each time that it has to wait for them."""
        self._backlog.require_topics()
        self._backlog.wait(wait_seconds)
        report, started_at = RepairReport(), system_clock()  # a gap that opens after this stays open
        # A service comes after those that it consumes, so the events that a repair causes are checked too.
        for producer in TopologicalSorter(self._sources).static_order():
            if not self._consumers_of(producer):
                continue
            with closing(Findings()) as findings:
                report.checked += await self._find_absent_effects(producer, findings)
                await self._rule_out_events_in_flight(producer, findings, wait_seconds)
                if not dry_run:
                    report.resent += resend(
                        self._stores[producer].catalog, findings.to_resend(), Operator(actor)
                    )
                    await self._await_effects(findings, wait_seconds)
                for consumer, kind, state, count in findings.counts():
                    report.effects[consumer, kind][state] = count
                for consumer, envelope in findings.missing(MAX_LISTED - len(report.missing)):
                    report.missing.append(MissingEffect(consumer, envelope, self._parse(envelope)))
        if not (dry_run or report.total(EffectState.MISSING, EffectState.IN_FLIGHT)):
            report.gaps_closed = sum(close_gaps(each.catalog, started_at) for each in self._stores.values())
        return report

    def close(self) -> None:
        for store in self._stores.values():
            store.close()

    def _consumers_of(self, producer: str) -> list[str]:
        is_here = producer in self._services
        return [name for name, sources in self._sources.items() if is_here and producer in sources]

    async def _find_absent_effects(self, producer: str, findings: Findings) -> int:
        """Returns how many events it checked."""
        checked = 0
        for database in self._stores[producer].databases:
            with database.snapshot() as view:
                past_events = iter(self._services[producer].past_events(view))
                while batch := list(islice(past_events, EVENTS_PER_LOOKUP)):
                    checked += len(batch)
                    for consumer in self._consumers_of(producer):
                        types = {each.event for each in self._services[consumer].subscriptions}
                        own = [past for past in batch if type(past.event) in types]
                        applied = await self._are_applied(consumer, [past.event for past in own])
                        absent = (past for past, done in zip(own, applied, strict=True) if not done)
                        findings.add(consumer, (to_envelope(producer, past) for past in absent))
        return checked

    async def _rule_out_events_in_flight(self, producer: str, findings: Findings, seconds: float) -> None:
        """An event is lost only if its effect is still absent when its consumer has read past it."""
        deadline = time.monotonic() + seconds
        for consumer in findings.consumers(EffectState.IN_FLIGHT):
            has_caught_up = self._backlog.wait(deadline - time.monotonic(), [consumer])
            await self._recheck(findings, consumer, EffectState.IN_FLIGHT)
            if has_caught_up:
                findings.mark_missing(consumer)
        for consumer in self._consumers_of(producer):
            findings.explain(consumer, self._dead_letters(consumer))

    async def _await_effects(self, findings: Findings, seconds: float) -> None:
        """Gives up only when this long has passed with no progress, so a large repair isn't cut short."""
        deadline = time.monotonic() + seconds
        while consumers := findings.consumers(EffectState.MISSING):
            self._backlog.wait(deadline - time.monotonic(), consumers)
            repaired = 0
            for consumer in consumers:
                repaired += await self._recheck(findings, consumer, EffectState.MISSING)
                findings.explain(consumer, self._dead_letters(consumer))
            if repaired:
                deadline = time.monotonic() + seconds
            elif time.monotonic() > deadline:
                return
            else:
                await asyncio.sleep(RECHECK_SECONDS)

    async def _recheck(self, findings: Findings, consumer: str, state: EffectState) -> int:
        """Returns how many of the effects in this state have appeared."""
        appeared = 0
        for page in findings.pages(consumer, state, EVENTS_PER_LOOKUP):
            applied = await self._are_applied(consumer, list(map(self._parse, page)))
            done = [envelope for envelope, is_done in zip(page, applied, strict=True) if is_done]
            findings.mark_applied(consumer, done, was_resent=state == EffectState.MISSING)
            appeared += len(done)
        return appeared

    async def _are_applied(self, consumer: str, events: list[Message]) -> list[bool]:
        are_applied = self._services[consumer].are_applied
        assert are_applied, f"{consumer} consumes events, so it must be able to find their effects"
        return await are_applied(self._settings, self._stores[consumer], events) if events else []

    def _dead_letters(self, consumer: str) -> Iterator[tuple[str, DeadLetter]]:
        with self._stores[consumer].catalog.snapshot() as view:
            for letter in view.scan(dead_letters, dead_letters.c.state != "replayed"):
                envelope = Envelope.FromString(letter.envelope)
                with suppress(DecodeError, KeyError):  # no record would rebuild such an event
                    yield event_id(envelope.key, self._parse(envelope)), letter

    def _parse(self, envelope: Envelope) -> Message:
        return self._types[envelope.type].FromString(envelope.data)

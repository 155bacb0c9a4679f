"""The audit of a whole suite. It only reads."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from windfall.audit import Check
from windfall.audit.tally import Mismatch, Tally
from windfall.events.backlog import Backlog
from windfall.runtime.service import Service
from windfall.settings import Settings
from windfall.store import Store, migrating

MOST_MISMATCHES = 100_000
# An event can cause another: a draw is recorded as a win, and the win is paid.
LONGEST_CHAIN = 2


@dataclass(frozen=True)
class Report:
    checked: dict[Check, int]
    breaches: list[Mismatch]
    in_flight: list[Mismatch]  # unproven either way, as events are still waiting


class Books:
    def __init__(self, settings: Settings, services: Sequence[Service]) -> None:
        self._services = services
        self.stores = {service.name: Store(settings, service.schema) for service in services}
        for store in self.stores.values():
            migrating.verify(store)
        self._backlog = Backlog(
            settings,
            [database for store in self.stores.values() for database in store.databases],
            {service.name: [each.source for each in service.subscriptions] for service in services},
        )

    def settle(self, seconds: float) -> bool:
        """Wait for the events so far, and those that they cause, to be applied."""
        return all(self._backlog.wait(seconds) for _ in range(LONGEST_CHAIN))

    def audit(self, wait_seconds: float) -> Report:
        checked, mismatches = self._count()
        breaches = [each for each in mismatches if not each.check.spans_databases]
        suspects = {(each.check, each.key) for each in mismatches if each.check.spans_databases}
        if not suspects:
            return Report(checked, breaches, [])
        settled = self.settle(wait_seconds)
        lasting = [each for each in self._count()[1] if (each.check, each.key) in suspects]
        breaches += [each for each in lasting if settled or not each.may_be_in_flight]
        return Report(checked, breaches, [each for each in lasting if not settled and each.may_be_in_flight])

    def close(self) -> None:
        for store in self.stores.values():
            store.close()

    def _count(self) -> tuple[dict[Check, int], list[Mismatch]]:
        with closing(Tally()) as tally:
            for service in self._services:
                for database in self.stores[service.name].databases:
                    with database.snapshot() as view:
                        tally.add(database.name, service.audit(view))
            return tally.counts(), list(islice(tally.mismatches(), MOST_MISMATCHES))

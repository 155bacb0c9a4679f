import itertools
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from random import Random

import pytest

from driver.concurrency import eventually
from tests.harness.clock import Clock
from tests.harness.faults import Faults
from tests.harness.migrated import start_from_migrated_copy
from windfall.cli import services
from windfall.cli.background import Background
from windfall.cli.gateway import add_routes
from windfall.client import Client
from windfall.errors import InvalidArgument
from windfall.runtime.auditor import Auditor
from windfall.runtime.node import Node
from windfall.sharding import slot_of
from windfall.store import Tx, engines
from windfall.store.schema import base, dead_letters, layouts
from windfall.tokens import Keys
from windfall.values import MAX_INT64

ROUND_SECONDS = 0.5  # about what a round of every worker takes on the real servers
MAX_FACTS_KEPT = 8000  # past this, the slower audits soon cost more than a restart


@contextmanager
def invalid(field):
    with pytest.raises(InvalidArgument) as refusal:
        yield
    assert refusal.value.metadata["field"] == field


class Suite(ExitStack):
    """Every service, in this process, so that a test can move the clock and break calls.

    On the real stack there are two replicas, and `client` takes turns between them. With `gateway`, each
    web port also has the HTTP API and the console.
    """

    def __init__(self, settings, replicas=1, names=services.NAMES, seed=0, clock=None, gateway=False):
        super().__init__()
        self.settings = settings
        self.clock, self.faults = clock or Clock(), Faults()
        self.services = services.load(names)
        self._ids = itertools.count(1)
        self._web = {"extend_site": partial(add_routes, settings)} if gateway else {}
        if settings.data:
            start_from_migrated_copy(settings, self.services)
        services.prepare(settings, self.services)
        self._background = self.enter_context(Background())
        self.run, self.stop = self._background.run, self._background.stop
        self._randoms = [Random(seed + replica) for replica in range(replicas)]
        self.start_nodes()
        self.clock.on_jump = self.wake_workers
        self.auditor = self.enter_context(closing(Auditor(settings, self.services, self.clock)))

    def start_nodes(self):
        self.nodes = [
            self._background.start(
                Node(
                    self.settings,
                    self.services,
                    clock=self.clock,
                    random=random,
                    interceptors=[self.faults],
                    **self._web,
                )
            )
            for random in self._randoms
        ]
        self.target = ",".join(node.address for node in self.nodes)
        self.client = self.client_of("tests")

    def wake_workers(self):
        for node in self.nodes:
            self.run(node.wake())

    def work_until(self, condition, seconds=30):
        """Like `eventually`, but the workers take another round whenever the condition stays false."""
        next_round = 0

        def check():
            nonlocal next_round
            if not (result := condition()) and time.monotonic() >= next_round:
                self.wake_workers()
                next_round = time.monotonic() + ROUND_SECONDS
            return result

        return eventually(check, seconds)

    def client_of(self, origin, roles=("admin", "service"), **options):
        keys = Keys(self.settings)
        defaults = {"timeout": 30, "attempts": 2, "token": keys.sign(origin, roles, 3600) if keys else ""}
        return self.enter_context(Client(self.target, origin=origin, **defaults | options))

    @contextmanager
    def toggled(self, **values):
        """Set toggles, with __ for a dot, on every replica for the length of the block."""
        texts = {key.replace("__", "."): value for key, value in values.items()}
        for key, value in texts.items():
            self.client.admin.set_toggle(key=key, value=value)
        self.await_toggles(texts)
        try:
            yield
        finally:
            for key in texts:
                self.client.admin.unset_toggle(key=key)
            self.await_toggles(dict.fromkeys(texts))

    def await_toggles(self, texts):
        for node in self.nodes:
            eventually(
                lambda node=node: {key: node.toggle_admin.toggles.texts.get(key) for key in texts} == texts
            )

    def new(self, name="user"):
        """An id that no other test has used."""
        return f"{name}-{next(self._ids)}"

    def new_on(self, database):
        """A new user whose rows are in this user database."""
        return next(
            u for u in iter(self.new, None) if self.settings.topology.database(slot_of(u)) == database
        )

    def user_with(self, amount, unit="points"):
        user = self.new()
        self.client.credit.grant(user_id=user, amount=amount, unit=unit)
        return user

    def balance(self, user, unit="points"):
        return self.client.credit.get_balance(user_id=user, unit=unit).balance

    def app(self, service, replica=0):
        return self.nodes[replica].apps[service]

    def wait_for_events(self):
        assert self.auditor.wait_for_events(60), "events are still waiting"

    def emit(self, service, user, *events):
        """Send events through a service's outbox, as if it had written them."""

        def write(tx, commands):
            for event in events:
                tx.emit(user, event)
            return commands

        self.run(self.app(service).store.of(user).write(write, None))
        self.wait_for_events()

    def breaches(self):
        """For a test that is half-way: work may be unfinished. `assert_clean_audit` allows none."""
        self.wait_for_events()
        report = self.auditor.audit(60)
        assert not report.in_flight
        return report.breaches

    def assert_clean_audit(self, seconds=30):
        """No breach, no dead letter, and no work that the recovery workers can't finish in this time."""
        if self._has_unfinished_work():
            self.clock.advance(seconds=self.settings.completer_delay_seconds)
            with suppress(AssertionError):  # the audit below names the rows
                self.work_until(lambda: not self._has_unfinished_work(), seconds)
        self.wait_for_events()
        report = self.auditor.audit(60, stuck_seconds=0)
        findings = report.breaches + report.in_flight + report.stuck + report.write_offs
        assert not findings, f"the audit found {findings[:5]}"
        return report

    @contextmanager
    def audited(self):
        """Lend a shared suite to one module. It is emptied once it is large, as audits read every row."""
        yield self
        is_large = True  # after a failure too, so that only the module at fault fails
        try:
            is_large = sum(self.assert_clean_audit().checked.values()) > MAX_FACTS_KEPT
        finally:
            if is_large:
                self._empty()

    @contextmanager
    def stopped(self):
        """The services stop for the length of the block, and return with a new `client`."""
        self.stop_nodes()
        yield
        self.start_nodes()

    def stop_nodes(self):
        self.client.close()
        for node in self.nodes:
            self.stop(node)

    def _empty(self):
        with self.stopped():
            self.delete_every_row()

    def delete_every_row(self):
        for store in self.auditor.stores.values():
            for database in store.databases:
                with database.snapshot() as view:
                    for table in {*base.tables, *store.schema.tables} - {layouts}:
                        for part in view.parts(table):
                            view.connection.execute(part.delete())
                    view.connection.commit()

    def _has_unfinished_work(self):
        return any(
            database.read_blocking(lambda view, table=table: view.any_due(table, "tried_at", MAX_INT64))
            for store in self.auditor.stores.values()
            for table in store.schema.tables
            if "tried_at" in table.fields
            for database in (store.shards if table.place.slotted else [store.catalog])
        )

    def rows(self, table, **equal):
        """A table's rows, from every database."""
        return [row for _, row in self._find(table, equal)]

    def dead_letters(self, service):
        return self.auditor.stores[service].catalog.read_blocking(lambda view: view.select(dead_letters))

    @contextmanager
    def corrupted(self, table, row, **changes):
        """For the length of the block, change a row behind its service's back. With no changes, delete it."""
        self.wait_for_events()
        key = dict(zip(table.key, table.key_of(row), strict=True))
        found = self._find(table, key)  # a table that every database has may repeat a key
        [(database, row)] = [each for each in found if each[1] == row] or found
        changed = row._replace(**changes) if changes else None
        _replace(database, table, row, changed)
        try:
            yield
        finally:
            _replace(database, table, changed, row)

    def caught(self, table, row, **changes):
        """The names of the checks that catch this corruption. They must name rows."""
        with self.corrupted(table, row, **changes):
            breaches = self.breaches()
        assert all(breach.rows for breach in breaches)
        return {breach.check.name for breach in breaches}

    def _find(self, table, equal):
        stores = [each for each in self.auditor.stores.values() if table in each.schema.tables + base.tables]
        where = [getattr(table.c, field) == value for field, value in equal.items()]
        return [
            (database, row)
            for store in stores
            for database in store.databases
            for row in database.read_blocking(lambda view: view.select(table, *where))
        ]


def _replace(database, table, old, new):
    engine = engines.writer(database.url)
    with engine.begin() as connection:
        for stage in (
            lambda tx: old and tx.delete(table, table.key_of(old)),
            lambda tx: new and tx.add(table, new),
        ):
            tx = Tx(connection, database.topology, catalog=database.is_catalog, now=0, random=Random(0))
            stage(tx)
            tx.flush()
    engine.dispose()

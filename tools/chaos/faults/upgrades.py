"""Code and schemas of other releases, beside this one's."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from chaos.faults.outages import kill_service
from chaos.injector import FaultInjector
from driver.concurrency import eventually
from driver.revisions import LaterSchema
from driver.settings import settings_from
from localstack.installations import CHECKOUT, Installation, install
from localstack.processes import in_parallel
from windfall.cli import services
from windfall.store import Store, migrating

OPERATIONS_SIDE_BY_SIDE = 1500
# For each service, a split table that the workload keeps writing to.
BUSY_TABLES = {"credit": "entries", "redpacket": "grabs", "activity": "draw_orders", "award": "wins"}
_ADDITIONS = """\
add_column("{table}", Place.SPLIT, "later_{number}", INT, default="0")
add_index("{table}", Place.SPLIT, {number}, ("later_{number}",))
create("later_{number}", Place.SHARD, column("id", ID), key=("id",))
"""


def roll_back_and_forward(injector: FaultInjector) -> None:
    """One replica of every service runs release 0.1.0 for a while, on the migrated schemas."""
    replicas = [injector.next_replica(service) for service in injector.deployment.names]
    replace_replicas(injector, replicas, install("0.1.0"))
    injector.wait_for_operations(OPERATIONS_SIDE_BY_SIDE)
    replace_replicas(injector, replicas, CHECKOUT)


def upgrade(injector: FaultInjector) -> None:
    """For a run that began on an earlier release: migrate, and replace the replicas a half at a time."""
    first, *others = zip(*injector.deployment.names.values(), strict=True)
    injector.deployment.migrate()
    replace_replicas(injector, first, CHECKOUT)
    injector.wait_for_operations(OPERATIONS_SIDE_BY_SIDE)
    eventually(lambda: injector.history.calls["credit.PutBudget"], 300)  # the operator has met both too
    for replicas in others:
        replace_replicas(injector, replicas, CHECKOUT)


# Release 0.1.0 can't read what the new features store, so the workload uses them only after these faults.
WITH_OLD_RELEASE = (roll_back_and_forward, upgrade)


def replace_replicas(injector: FaultInjector, names: Iterable[str], installation: Installation) -> None:
    in_parallel(partial(injector.deployment.replace, installation=installation), names)


def migrate_behind_audit(injector: FaultInjector) -> None:
    """Apply a later release's migration while a reader holds its table, and then restart a replica on it."""
    name = injector.next_of(BUSY_TABLES)
    [service], settings = services.load([name]), settings_from(injector.deployment.env)
    [table] = (each for each in service.schema.tables if each.name == BUSY_TABLES[name])
    turns = injector.injected.count(migrate_behind_audit.__name__) + 1
    bodies = [_ADDITIONS.format(table=table.name, number=100 + turn) for turn in range(turns)]
    with (
        TemporaryDirectory() as folder,
        closing(Store(settings, LaterSchema(service.schema, Path(folder), bodies))) as store,
        ThreadPoolExecutor(1) as thread,
    ):
        shard = store.shards[0]

        def count_rows() -> int:
            with shard.snapshot() as view:
                return view.count(table)

        with shard.snapshot() as audit:
            audit.count(table)
            migration = thread.submit(migrating.migrate_database, shard, store.schema)
            injector.wait_for_operations(300)
            before = count_rows()
            eventually(lambda: count_rows() > before, 60)
            if migration.done():
                injector.failures.append(f"the migration of {shard.name} did not wait for the audit")
        migration.result()
        migrating.migrate(store)
    kill_service(injector, name)

from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from driver.command import ROOT
from windfall.cli import services
from windfall.credit.tables import schema
from windfall.settings import CannotStart
from windfall.store import Store, engines, migrating
from windfall.store.schema import base
from windfall.store.table import define


@pytest.fixture
def store(settings):
    with closing(Store(settings, schema)) as store:
        yield store


def execute(database, *statements):
    with engines.maintainer(database.url).begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def test_a_service_needs_its_migrations_and_they_run_once(store):
    with pytest.raises(CannotStart, match="windfall migrate"):
        migrating.verify(store)
    assert (migrating.migrate(store), migrating.migrate(store)) == (True, False)
    migrating.verify(store)


def test_an_interrupted_migration_is_finished(store):
    migrating.migrate(store)
    execute(store.shards[0], "DELETE FROM alembic_credit", "DROP TABLE entries_001")
    assert migrating.migrate(store)
    assert_tables_match(store)


def test_another_topology_is_refused(store, settings):
    migrating.migrate(store)
    with closing(Store(settings.model_copy(update={"tables": 3}), schema)) as other:
        for action in (migrating.verify, migrating.migrate):
            with pytest.raises(CannotStart, match="WINDFALL_TABLES"):
                action(other)


def test_a_newer_schema_is_refused(store):
    migrating.migrate(store)
    execute(store.catalog, "UPDATE alembic_credit SET version_num = '9999'")
    with pytest.raises(CannotStart, match="newer"):
        migrating.verify(store)


@pytest.mark.parametrize("name", ["store", *services.NAMES])
def test_revision_files_are_named_in_the_order_in_which_alembic_runs_them(name):
    schema = base if name == "store" else services.load([name])[0].schema
    scripts = ScriptDirectory(ROOT, version_locations=[schema.migrations])
    assert migrating.revisions_of(schema) == [each.revision for each in scripts.walk_revisions()][::-1]


def test_migrations_build_the_tables_that_the_code_declares(suite):
    for store in suite.auditor.stores.values():
        assert_tables_match(store)


def assert_tables_match(store):
    for database in store.databases:
        declared = sa.MetaData()
        for table in (*base.tables, *store.schema.tables):
            shape = {"key": table.key, "unique": table.unique, "indexes": table.indexes}
            for name in table.place.names(
                table.name, catalog=database.is_catalog, tables=store.topology.tables
            ):
                define(declared, name, table.columns(), slotted=table.place.slotted, **shape)
        with database.snapshot() as view:
            ours = {"include_name": lambda name, *_: not (name or "").startswith("alembic_")}
            assert compare_metadata(MigrationContext.configure(view.connection, opts=ours), declared) == []
            keys = sa.inspect(view.connection).get_multi_pk_constraint()
        for name, table in declared.tables.items():
            assert keys[None, name]["constrained_columns"] == table.primary_key.columns.keys()

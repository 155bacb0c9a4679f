from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from driver.command import ROOT
from driver.revisions import LaterSchema
from localstack.installations import RELEASES
from tests.harness.statements import watching_statements
from tests.released import FOLDER, TOPOLOGY, archives
from windfall.cli import services
from windfall.credit.domain.ledger import Purpose
from windfall.credit.ledger.posting import TransferCommand, grant_credit
from windfall.credit.tables import entries, schema
from windfall.settings import CannotStart
from windfall.store import Store, engines, migrating, resharding
from windfall.store.schema import base
from windfall.store.table import define

ADDITIVE = """\
add_column("entries", Place.SPLIT, "later", INT, default="7")
add_index("entries", Place.SPLIT, 9, ("later",))
"""
NOT_ADDITIVE = """\
refuse_code_before(revision)
for part in names("verdicts", Place.SHARD):
    op.drop_table(part, if_exists=True)
"""


class Interrupted(Exception):
    pass


@pytest.fixture
def store(settings):
    with closing(Store(settings, schema)) as store:
        yield store


def execute(database, *statements):
    with engines.maintainer(database.url).begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


@pytest.fixture
def later(settings, tmp_path):
    """Makes the store of a later release, which has one more revision."""
    return lambda body: closing(Store(settings, LaterSchema(schema, tmp_path / "revisions", [body])))


def migrate_with_interruptions(store):
    """Each statement that changes a database cuts its connection off, the first time that it runs there.
    Yields the statement, and then runs the migration again."""
    seen = []

    def interrupt(statement):
        change = statement.text, statement.url.database, str(statement.parameters)
        if (
            statement.text.split()[0] in ("CREATE", "ALTER", "DROP", "INSERT", "UPDATE")
            and change not in seen
        ):
            seen.append(change)
            raise Interrupted

    for database in store.databases:
        while True:
            with suppress(Interrupted), watching_statements([store], interrupt):
                migrating.migrate_database(database, store.schema)
                break
            yield seen[-1][0]


def grant(store, user):
    command = TransferCommand.of("tests", "once", user, "points", 5, Purpose("", "", ""))
    store.of(user).write_blocking(grant_credit, [command])


def later_values(store):
    with store.shards[0].snapshot() as view:
        queries = (sa.select(sa.column("later")).select_from(part) for part in view.parts(entries))
        return [value for query in queries for value in view.connection.scalars(query)]


def test_a_service_needs_its_migrations_and_they_run_once(store):
    with pytest.raises(CannotStart, match="windfall migrate"):
        migrating.verify(store)
    assert (migrating.migrate(store), migrating.migrate(store)) == (True, False)
    migrating.verify(store)


def test_an_interrupted_migration_is_finished(store):
    migrating.migrate(store)
    forget = "DELETE FROM alembic_credit", "DELETE FROM alembic_credit_applied"
    execute(store.shards[0], *forget, "DROP TABLE entries_001")
    assert migrating.migrate(store)
    assert_tables_match(store)


def test_another_topology_is_refused(store, settings):
    migrating.migrate(store)
    with closing(Store(settings.model_copy(update={"tables": 3}), schema)) as other:
        for action in (migrating.verify, migrating.migrate):
            with pytest.raises(CannotStart, match="WINDFALL_TABLES"):
                action(other)


def test_a_release_runs_on_a_later_ones_additions_at_every_step_of_their_migration(store, later):
    migrating.migrate(store)
    grant(store, "before")
    with later(ADDITIVE) as newer:
        with pytest.raises(CannotStart, match="windfall migrate"):
            migrating.verify(newer)
        steps = 0
        for steps, _ in enumerate(migrate_with_interruptions(newer), start=1):
            migrating.verify(store)
            grant(store, f"during-{steps}")
        migrating.verify(newer)
    assert steps >= 2 * store.topology.tables
    assert not migrating.migrate(store)
    grant(store, "after")
    assert later_values(store) == [7] * (steps + 2)


def test_a_release_refuses_a_schema_that_no_longer_supports_it_before_a_table_goes(store, later):
    migrating.migrate(store)
    with later(NOT_ADDITIVE) as newer:
        drops = 0
        for statement in migrate_with_interruptions(newer):
            if "DROP" in statement:
                drops += 1
                with pytest.raises(CannotStart, match="only code that has revision 9001 of credit"):
                    migrating.verify_database(store.shards[0], schema)
        migrating.verify(newer)
    assert drops == 1
    with pytest.raises(CannotStart, match="newer than this release"):
        migrating.migrate(store)


def test_resharding_refuses_a_schema_whose_columns_it_would_leave_behind(store, later):
    migrating.migrate(store)
    resharding.require_known_tables(store)
    with later(ADDITIVE) as newer:
        migrating.migrate(newer)
    with pytest.raises(CannotStart, match="use the release that migrated it"):
        resharding.require_known_tables(store)


@pytest.mark.parametrize("fresh", ["mysql"], indirect=True)
@pytest.mark.parametrize("is_root", [True, False])
def test_writes_go_on_while_a_migration_waits_behind_an_audit(store, settings, tmp_path, caplog, is_root):
    migrating.migrate(store)
    if not is_root:  # as at a provider, it may not see or end other accounts' connections
        name = settings.namespace
        execute(store.catalog, f"CREATE USER {name}", f"GRANT ALL ON `{name}\\_%%`.* TO {name}")
        url = sa.make_url(settings.mysql_url)._replace(username=name, password=None)
        settings = settings.model_copy(update={"mysql_url": url.render_as_string()})
    writes = 0
    with (
        closing(Store(settings, LaterSchema(schema, tmp_path, [ADDITIVE]))) as newer,
        ThreadPoolExecutor(1) as thread,
    ):
        with store.shards[0].snapshot() as audit:
            audit.count(entries)
            migration = thread.submit(migrating.migrate, newer)
            while not ("Waiting to alter" in caplog.text or migration.done()):
                grant(store, f"user-{(writes := writes + 1)}")  # it would time out behind a queued ALTER
            assert not migration.done() and audit.count(entries) == 0
        assert migration.result()
    assert later_values(store) == [7] * writes
    assert "entries_000" in caplog.text and ("The oldest is on connection" in caplog.text) == is_root


@pytest.mark.extra
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.timeout(900)
def test_a_releases_tables_are_only_added_to_however_often_their_migration_is_cut_off(release, settings):
    settings = settings.model_copy(update=TOPOLOGY)
    if settings.data:
        archives.restore_sqlite(FOLDER / release / "sqlite.zip", settings.data)
    else:
        archives.restore_mysql(FOLDER / release / "mysql.json.xz", settings)
    statements = []
    for service in services.load():
        with closing(Store(settings, service.schema)) as store:
            before = [describe(database) for database in store.databases]
            statements += migrate_with_interruptions(store)
            migrating.verify(store)
            assert_tables_match(store)
            for database, tables in zip(store.databases, before, strict=True):
                assert_only_added_to(database, tables)
    if release == "0.1.0":  # so sharded tables were altered. A later release may need no migration yet.
        assert sum("ADD COLUMN" in each and "entries_00" in each for each in statements) >= 4


def describe(database):
    """Each table, with its rows. They include the oldest revisions that the database supports."""
    with database.snapshot() as view:
        found = sa.MetaData()
        found.reflect(view.connection)
        return {table: set(view.connection.execute(table.select())) for table in found.tables.values()}


def assert_only_added_to(database, before):
    """The code that wrote these tables can read their rows, and can insert any row that it could before."""

    def shape(column):
        return repr(column.type), column.nullable

    def unique(table):
        constraints = [each for each in table.constraints if isinstance(each, sa.UniqueConstraint)]
        indexes = [each for each in table.indexes if each.unique]
        return {tuple(each.columns.keys()) for each in (table.primary_key, *constraints, *indexes)}

    with database.snapshot() as view:
        after = sa.MetaData()
        after.reflect(view.connection)
        for old, rows in before.items():
            if old.name.endswith("_applied"):
                continue
            new = after.tables[old.name]
            assert set(view.connection.execute(old.select())) == rows, old.name
            assert [shape(new.c[each.name]) for each in old.c] == list(map(shape, old.c)), old.name
            assert all(each.nullable or each.server_default for each in new.c if each.name not in old.c)
            assert unique(new) == unique(old), old.name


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

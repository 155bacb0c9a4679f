"""Migrating a service's databases, and refusing to use ones that this release can't run on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from windfall.settings import CannotStart
from windfall.sharding import Topology
from windfall.store import engines, versions
from windfall.store.database import Database
from windfall.store.metadata_locks import alter_without_blocking
from windfall.store.schema import Layout, Schema, base, layouts
from windfall.store.store import Store
from windfall.store.table import clause

log = logging.getLogger(__name__)


def migrate(store: Store) -> bool:
    """Whether anything changed. Safe to run twice, at the same time, or after an interruption."""
    changed = [migrate_database(database, store.schema) for database in store.databases]
    return any(changed)


def migrate_database(database: Database, schema: Schema) -> bool:
    with _connect(database, create=True) as connection:
        if connection.dialect.name == "mysql":
            _wait_for_other_migrations(connection, str(database.url.database))
            alter_without_blocking(connection)
        found = _read_layout(connection) if sa.inspect(connection).has_table(layouts.name) else None
        if found and found != layout_of(database):
            raise _wrong_layout(found, database)
        changed = _upgrade(connection, database, base)
        if not found:
            connection.execute(clause(layouts, layouts.name).insert(), layout_of(database)._asdict())
        changed |= _upgrade(connection, database, schema)
        connection.commit()
    return changed


def verify(store: Store) -> None:
    for database in store.databases:
        verify_database(database, store.schema)


def verify_database(database: Database, schema: Schema) -> None:
    if (found := stored_layout(database, schema)) != layout_of(database):
        raise _wrong_layout(found, database)


def stored_layout(database: Database, schema: Schema) -> Layout:
    with _connect(database, create=False) as connection:
        is_current = all(_is_current(connection, database, each) for each in (base, schema))
        if not (is_current and (found := _read_layout(connection))):
            raise CannotStart(
                f"{database.name} is not up to date: run `windfall migrate`, or for a folder `windfall dev`"
            )
        return found


def require_no_later_revision(database: Database, schema: Schema) -> None:
    """For a tool that moves whole rows, and would leave behind what a later release has added."""
    with _connect(database, create=False) as connection:
        for each in (base, schema):
            applied = versions.read_versions(connection, each).applied
            if applied and applied not in revisions_of(each):
                raise CannotStart(
                    f"{database.name} is at revision {applied} of {each.name}, which is newer than this "
                    "release: use the release that migrated it"
                )


@contextmanager
def server_of(database: Database) -> Iterator[sa.Connection]:
    with _opened(database.url._replace(database=None)) as server:
        yield server


@contextmanager
def _connect(database: Database, *, create: bool) -> Iterator[sa.Connection]:
    url = database.url
    if url.get_backend_name() == "mysql":
        with server_of(database) as server:
            if create:
                server.execute(sa.schema.CreateSchema(str(url.database), if_not_exists=True))
            elif not sa.inspect(server).has_schema(str(url.database)):
                raise CannotStart(f"{url.database} does not exist: run `windfall migrate`")
    with _opened(url) as connection:
        yield connection


@contextmanager
def _opened(url: sa.URL) -> Iterator[sa.Connection]:
    try:
        with engines.maintainer(url).connect() as connection:
            yield connection
    except DBAPIError as error:
        raise CannotStart(f"can't use {url}: {error.orig}") from error


def _wait_for_other_migrations(connection: sa.Connection, name: str) -> None:
    """The lock is held until the connection closes."""
    if not connection.scalar(sa.select(sa.func.get_lock(name, 0))):
        log.warning("Waiting for another migration of %s to end.", name)
        connection.execute(sa.select(sa.func.get_lock(name, -1)))


def _upgrade(connection: sa.Connection, database: Database, schema: Schema) -> bool:
    if _is_current(connection, database, schema):
        return False
    # Imported here, as Alembic takes a fifth of a service's start and only a migration needs it.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("path_separator", "newline")
    config.set_main_option("script_location", str(files("windfall.store") / "alembic").replace("%", "%%"))
    config.set_main_option("version_locations", schema.migrations.replace("%", "%%"))
    config.attributes.update(connection=connection, database=database, schema=schema)
    if applied := versions.read_versions(connection, schema).applied:
        versions.advance(connection, versions.applied_table(schema), applied)
    command.upgrade(config, "head")
    versions.advance(connection, versions.oldest_supported_table(schema), revisions_of(schema)[0])
    connection.commit()
    return True


def _is_current(connection: sa.Connection, database: Database, schema: Schema) -> bool:
    """Whether every revision of this release has been applied. A later release's may have been too."""
    (applied, oldest), known = versions.read_versions(connection, schema), revisions_of(schema)
    if oldest and oldest not in known:
        raise CannotStart(
            f"{database.name} supports only code that has revision {oldest} of {schema.name}, which is newer "
            "than this release"
        )
    return bool(applied and oldest and applied >= known[-1])


def _read_layout(connection: sa.Connection) -> Layout | None:
    """Reads only the columns of the first revision, so that it can come before a migration."""
    table = clause(layouts, layouts.name)
    row = connection.execute(sa.select(*table.c["position", "databases", "tables", "growing_to"])).first()
    return Layout(*row) if row else None


def _wrong_layout(found: Layout, database: Database) -> CannotStart:
    if found.growing_to:
        return CannotStart(
            f"{database.name} is half moved: finish `windfall reshard --databases {found.growing_to}`"
        )
    return CannotStart(
        f"{database.name} holds part {found.position} of {Topology(found.databases, found.tables)}, but "
        f"WINDFALL_DATABASES and WINDFALL_TABLES make it part {database.position} of {database.topology}"
    )


def layout_of(database: Database) -> Layout:
    return Layout(database.position, database.topology.databases, database.topology.tables)


@cache
def revisions_of(schema: Schema) -> list[str]:
    """Oldest first. A revision's file is named after it, as 0001_create_tables.py is."""
    return sorted(file.name.partition("_")[0] for file in Path(schema.migrations).glob("[0-9]*.py"))

"""Migrating a service's databases, and refusing to use ones that are not up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from windfall.settings import CannotStart
from windfall.sharding import Topology
from windfall.store import engines
from windfall.store.database import Database
from windfall.store.schema import Layout, Schema, base, layouts
from windfall.store.store import Store
from windfall.store.table import clause


def migrate(store: Store) -> bool:
    """Whether anything changed. Safe to run twice, at the same time, or after an interruption."""
    changed = [migrate_database(database, store.schema) for database in store.databases]
    return any(changed)


def migrate_database(database: Database, schema: Schema) -> bool:
    with _connect(database, create=True) as connection:
        if connection.dialect.name == "mysql":  # held until the connection closes
            connection.execute(sa.select(sa.func.get_lock(database.url.database, -1)))
        changed = _upgrade(connection, database, base)
        if not connection.execute(clause(layouts, layouts.name).select()).first():
            connection.execute(clause(layouts, layouts.name).insert(), layout_of(database)._asdict())
        _check_layout(connection, database)
        changed |= _upgrade(connection, database, schema)
        connection.commit()
    return changed


def verify(store: Store) -> None:
    for database in store.databases:
        found = stored_layout(database, store.schema)
        if found != layout_of(database):
            raise _wrong_layout(found, database)


def stored_layout(database: Database, schema: Schema) -> Layout:
    with _connect(database, create=False) as connection:
        if not all(_is_current(connection, database, each) for each in (base, schema)):
            raise CannotStart(f"{database.name} is not up to date: run `windfall migrate`")
        return _read_layout(connection)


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
    config.attributes.update(connection=connection, database=database, version_table=_version_table(schema))
    command.upgrade(config, "head")
    connection.commit()
    return True


def _is_current(connection: sa.Connection, database: Database, schema: Schema) -> bool:
    versions = sa.table(_version_table(schema), sa.column("version_num"))
    if not sa.inspect(connection).has_table(versions.name):
        return False
    found, known = connection.scalar(versions.select()), revisions_of(schema)
    if found is not None and found not in known:
        raise CannotStart(f"{database.name} is at revision {found}, which is newer than this release")
    return bool(found == known[-1])


def _read_layout(connection: sa.Connection) -> Layout:
    return Layout(*connection.execute(clause(layouts, layouts.name).select()).one())


def _check_layout(connection: sa.Connection, database: Database) -> None:
    if (found := _read_layout(connection)) != layout_of(database):
        raise _wrong_layout(found, database)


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


def _version_table(schema: Schema) -> str:
    return f"alembic_{schema.name}"


@cache
def revisions_of(schema: Schema) -> list[str]:
    """Oldest first. A revision's file is named after it, as 0001_create_tables.py is."""
    return sorted(file.name.partition("_")[0] for file in Path(schema.migrations).glob("[0-9]*.py"))

"""Connections to MySQL and SQLite, configured to give the same guarantees."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, InterfaceError, OperationalError

from windfall.settings import CannotStart, Settings

READERS = 3
# A lock is held for one batch, so a longer wait means that its holder is stalled.
LOCK_WAIT_SECONDS = 2
# MySQL ends a writing session that is silent for this long, which frees a paused replica's locks.
IDLE_WRITER_SECONDS = 5
_DEADLOCK_OR_LOCK_WAIT = (1213, 1205)
_ERRORS_THAT_QUOTE_VALUES = (1062, 1064, 1292, 1300, 1366, 1690)
_BAD_STATEMENT = (1054, 1136, 1292, 1364, 1366, 1690)  # PyMySQL files these under OperationalError too


def locate(settings: Settings, service: str, shard: int | None) -> sa.URL:
    name = f"{service}_{'catalog' if shard is None else shard}"
    if settings.data:
        return sa.URL.create("sqlite", database=str(settings.data / f"{name}.sqlite"))
    server = settings.shard_urls[shard] if shard is not None and settings.shard_urls else settings.mysql_url
    try:
        return sa.make_url(server).set(drivername="mysql+pymysql", database=f"{settings.namespace}_{name}")
    except (ArgumentError, ValueError):
        raise CannotStart("set WINDFALL_MYSQL_URL to mysql://user:password@host:port") from None


def writer(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        engine = _sqlite(url)
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        return engine
    session = f"innodb_lock_wait_timeout = {LOCK_WAIT_SECONDS}, wait_timeout = {IDLE_WRITER_SECONDS}"
    return _mysql(url, session, pool_size=1, pool_reset_on_return=None)


def reader(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        return _sqlite(url)
    return _mysql(url, "autocommit = 1", isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True)


def maintainer(url: sa.URL) -> sa.Engine:
    """For migrations and audits, whose statements may run for long."""
    if url.get_backend_name() == "sqlite":
        return _sqlite(url, poolclass=sa.NullPool)
    return sa.create_engine(
        url, poolclass=sa.NullPool, isolation_level="REPEATABLE READ", connect_args=_tls(url)
    )


def is_contention(error: DBAPIError) -> bool:
    """Whether another transaction got in the way. A retry will see that transaction's result."""
    return isinstance(error, IntegrityError) or _number(error) in _DEADLOCK_OR_LOCK_WAIT


def is_outage(error: DBAPIError) -> bool:
    if error.connection_invalidated:  # whatever its class: a handshake that timed out is an InternalError
        return True
    return isinstance(error, OperationalError | InterfaceError) and _number(error) not in _BAD_STATEMENT


def _number(error: DBAPIError) -> object:
    return error.orig.args[0] if error.orig and error.orig.args else None


def _tls(url: sa.URL) -> dict[str, bool]:
    """Use TLS only if the URL asks. By default, PyMySQL loads every CA for each connection and checks
    none."""
    return {} if any(option.startswith("ssl") for option in url.query) else {"ssl_disabled": True}


def _hide_values(context: sa.ExceptionContext) -> None:
    """Keep rows' values out of the logs: statements contain them, and MySQL's errors quote them."""
    if isinstance(error := context.sqlalchemy_exception, DBAPIError):
        cause = context.original_exception
        if error.statement and len(cause.args) == 2 and _number(error) in _ERRORS_THAT_QUOTE_VALUES:
            cause.args = cause.args[0], "MySQL's words are withheld, as they quote a value"
        error.args, error.statement = (repr(cause),), None


def _mysql(url: sa.URL, session: str, **options: Any) -> sa.Engine:
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        connect_args={
            **_tls(url),
            "connect_timeout": 2,
            "read_timeout": 10,
            "write_timeout": 10,
            "init_command": f"SET SESSION transaction_isolation = 'READ-COMMITTED', {session}",
        },
        **options,
    )
    sa.event.listen(engine, "handle_error", _hide_values)
    return engine


def _sqlite(url: sa.URL, **options: Any) -> sa.Engine:
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"isolation_level": None}, **options)

    @sa.event.listens_for(engine, "connect")
    def make_durable(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    return engine

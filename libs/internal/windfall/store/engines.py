"""Connections to MySQL and SQLite, configured to give the same guarantees."""

from typing import Any

import pymysql
import sqlalchemy as sa
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.mysql.pymysql import MySQLDialect_pymysql
from sqlalchemy.exc import DBAPIError

from windfall.settings import Settings
from windfall.store import failures, mysql_url
from windfall.store.mysql_connection import MySqlConnection
from windfall.store.mysql_tls import Tls, is_tls_option

READERS = 3
# A lock is held for one batch, so a longer wait means that its holder is stalled.
LOCK_WAIT_SECONDS = 2
# MySQL ends a writing session that is silent for this long, which frees a paused replica's locks.
IDLE_WRITER_SECONDS = 5
# Only a new connection finds out that the address leads to another server, so none is kept for long.
WRITER_LIFE_SECONDS, READER_LIFE_SECONDS = 4, 10
CONNECT_SECONDS, STATEMENT_SECONDS = 3, 10
_ERRORS_THAT_QUOTE_VALUES = (1062, 1064, 1292, 1300, 1366, 1690)


class _Dialect(MySQLDialect_pymysql):
    supports_statement_cache = True

    def on_connect(self) -> None:  # type: ignore[override]
        """It would only repeat the connection's SET NAMES."""


registry.register("mysql.windfall", __name__, _Dialect.__name__)


def locate(settings: Settings, service: str, shard: int | None) -> sa.URL:
    name = f"{service}_{'catalog' if shard is None else shard}"
    if settings.data:
        return sa.URL.create("sqlite", database=str(settings.data / f"{name}.sqlite"))
    if shard is not None and settings.shard_urls:
        server = mysql_url.parse(settings.shard_urls[shard], "WINDFALL_SHARD_URLS")
    else:
        server = mysql_url.parse(settings.mysql_url, "WINDFALL_MYSQL_URL")
    return server.set(database=f"{settings.namespace}_{name}")


def writer(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        engine = _sqlite(url)
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        return engine
    session = f"innodb_lock_wait_timeout = {LOCK_WAIT_SECONDS}, wait_timeout = {IDLE_WRITER_SECONDS}"
    return _pooled(
        url,
        f"autocommit = 0, {session}",
        {"queues": True},
        pool_size=1,
        pool_recycle=WRITER_LIFE_SECONDS,
        pool_reset_on_return=None,
    )


def reader(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        return _sqlite(url)
    return _pooled(
        url,
        "autocommit = 1",
        {"autocommit": True},
        pool_recycle=READER_LIFE_SECONDS,
        pool_use_lifo=True,
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
    )


def maintainer(url: sa.URL) -> sa.Engine:
    """For migrations and audits, whose statements may run for long."""
    if url.get_backend_name() == "sqlite":
        return _sqlite(url, poolclass=sa.NullPool)
    return _mysql(url, poolclass=sa.NullPool, isolation_level="REPEATABLE READ")


def require_primary(connection: sa.Connection, required: bool = True) -> sa.Connection:
    """Make the connection's statements fail as an outage if its server is read-only, and so may be stale."""
    if isinstance(driver := connection.connection.dbapi_connection, MySqlConnection):
        driver.needs_primary = required
    return connection


def _drop_useless_connections(context: sa.ExceptionContext) -> None:
    """Leave a server that has been demoted, or that is closing the connection for too large a packet."""
    error = context.sqlalchemy_exception
    if isinstance(error, DBAPIError) and isinstance(error.orig, pymysql.OperationalError):
        context.is_disconnect |= failures.number(error) in (*failures.READ_ONLY, failures.PACKET_TOO_LARGE)


def _hide_values(context: sa.ExceptionContext) -> None:
    """Keep rows' values out of the logs: statements contain them, and MySQL's errors quote them."""
    if isinstance(error := context.sqlalchemy_exception, DBAPIError):
        cause = context.original_exception
        if len(cause.args) == 2 and failures.number(error) in _ERRORS_THAT_QUOTE_VALUES:
            cause.args = cause.args[0], "MySQL's words are withheld, as they quote a value"
        error.args, error.statement = (repr(cause),), None


def _pooled(url: sa.URL, session: str, driver_options: dict[str, bool], **options: Any) -> sa.Engine:
    engine = _mysql(
        url,
        hide_parameters=True,
        connect_args={
            "connect_timeout": CONNECT_SECONDS,
            "read_timeout": STATEMENT_SECONDS,
            "write_timeout": STATEMENT_SECONDS,
            "init_command": None,
            "session": f"SESSION transaction_isolation = 'READ-COMMITTED', {session}",
            **driver_options,
        },
        **options,
    )
    sa.event.listen(engine, "handle_error", _hide_values)
    return engine


def _mysql(url: sa.URL, **options: Any) -> sa.Engine:
    tls = Tls.of(url.query)
    without_tls = url.difference_update_query([*filter(is_tls_option, url.query)])
    engine = sa.create_engine(without_tls.set(drivername="mysql+windfall"), **options)

    @sa.event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, _: object, arguments: dict[str, Any]) -> MySqlConnection:
        return MySqlConnection(tls, **arguments)

    sa.event.listen(engine, "handle_error", _drop_useless_connections)
    return engine


def _sqlite(url: sa.URL, **options: Any) -> sa.Engine:
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"isolation_level": None}, **options)

    @sa.event.listens_for(engine, "connect")
    def make_durable(connection: Any, _: object) -> None:
        # Without secure_delete, an erased address would stay in the file's free space.
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
        )

    return engine

"""What a stalled process meets on MySQL is retried or answered as UNAVAILABLE, and not taken for a bug."""

import select
from contextlib import closing, suppress

import pymysql
import pytest
from sqlalchemy.exc import OperationalError

from tests.libs.test_group_commit import deposit
from windfall.credit.tables import schema
from windfall.errors import Unavailable
from windfall.store import Store, migrating
from windfall.store.committer import MAX_ATTEMPTS

LOCK_WAIT, DUPLICATE_KEY = 1205, 1062


@pytest.fixture(scope="module")
def database(real_settings):
    with closing(Store(real_settings("failures", databases=1, tables=1), schema)) as store:
        migrating.migrate(store)
        yield store.shards[0]


def after(*errors):
    """A deposit whose first runs MySQL ends with these errors."""
    left = list(errors)

    def use_case(tx, users):
        if left:
            tx.connection.exec_driver_sql(f"SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = {left.pop(0)}")
        return deposit(tx, users)

    return use_case


def test_a_key_that_was_waited_for_and_then_taken_is_tried_again(database):
    assert database.write_blocking(after(*[LOCK_WAIT] * (MAX_ATTEMPTS - 1), DUPLICATE_KEY), ["ada"]) == [
        (1, 1)
    ]


def test_a_lock_that_stays_held_is_an_outage(database):
    with pytest.raises(Unavailable):
        database.write_blocking(after(*[LOCK_WAIT] * MAX_ATTEMPTS), ["bo"])


def test_a_handshake_that_mysql_gave_up_on_is_an_outage(database, monkeypatch):
    authenticate = pymysql.Connection._request_authentication

    def too_late(connection):
        assert select.select([connection._sock], [], [], 60)[0], "MySQL should end a silent handshake"
        authenticate(connection)

    def lose_the_connection(tx, commands):
        monkeypatch.setattr(pymysql.Connection, "_request_authentication", too_late)
        with suppress(OperationalError):  # it interrupts itself
            tx.connection.exec_driver_sql("KILL CONNECTION_ID()")
        tx.connection.exec_driver_sql("SELECT 1")

    with pytest.raises(Unavailable) as refused:
        database.write_blocking(lose_the_connection, ["cy"])
    assert "Packet sequence number wrong" in str(refused.value.__cause__)

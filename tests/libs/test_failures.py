"""What a stalled process meets on MySQL is retried or answered as UNAVAILABLE, and not taken for a bug."""

import selectors
from contextlib import closing, suppress

import pymysql
import pytest
from sqlalchemy.exc import OperationalError

from tests.libs.test_group_commit import deposit
from windfall.credit.domain.ledger import Account
from windfall.credit.tables import accounts, schema
from windfall.errors import Internal, Unavailable
from windfall.store import Store, migrating
from windfall.store.committer import MAX_ATTEMPTS
from windfall.store.schema import OutboxRow, outbox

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


def test_a_transaction_makes_one_round_trip_to_lock_and_one_to_write_and_commit(database, monkeypatch):
    send, sent = pymysql.Connection._execute_command, []

    def record(connection, command, sql):
        if connection.db == database.url.database.encode() and "@@" not in str(sql):
            sent.append(
                [
                    statement.split()[0]
                    for statement in (sql if isinstance(sql, str) else sql.decode()).split(";")
                ]
            )
        send(connection, command, sql)

    def use_case(tx, users):
        monkeypatch.setattr(pymysql.Connection, "_execute_command", record)
        tx.add(outbox, OutboxRow("trips", 0, 0, b""))
        return deposit(tx, users)

    assert database.write_blocking(use_case, ["'; DROP TABLE outbox; -- "]) == [(1, 1)]
    assert sent == [["INSERT", "(SELECT"], ["INSERT", "INSERT", "COMMIT"]]


def test_a_write_that_fails_undoes_those_that_were_sent_with_it(database):
    row = OutboxRow("taken", 0, 0, b"")

    def use_case(tx, users):
        tx.add(outbox, row)
        return [tx.put(accounts, Account(user, "points")) for user in users]

    database.write_blocking(use_case, ["first"])
    with pytest.raises(Internal):
        database.write_blocking(use_case, ["second"])
    database.write_blocking(deposit, ["third"])  # would commit what was left over
    assert database.read_blocking(lambda view: view.get(accounts, ("second", "points"))) is None


def test_a_write_whose_answers_are_lost_is_not_run_again(database, monkeypatch, caplog):
    def lose_the_rest(connection):
        monkeypatch.undo()
        while connection._result.has_next:
            connection.next_result()
        connection._force_close()
        raise pymysql.OperationalError(2013, "lost")

    def use_case(tx, users):
        outcomes, driver = deposit(tx, users), tx.connection.connection.dbapi_connection
        monkeypatch.setattr(driver, "next_result", lambda: lose_the_rest(driver))
        return outcomes

    with pytest.raises(Unavailable):
        database.write_blocking(use_case, ["di"])
    assert "lost the reply to a COMMIT" in caplog.text
    assert database.write_blocking(deposit, ["di"]) == [(2, 1)]


def test_a_handshake_that_mysql_gave_up_on_is_an_outage(database, monkeypatch):
    authenticate = pymysql.Connection._request_authentication

    def too_late(connection):
        if connection.db in (database.url.database, database.url.database.encode()):
            with selectors.DefaultSelector() as selector:  # select() refuses a descriptor above 1,023
                selector.register(connection._sock, selectors.EVENT_READ)
                assert selector.select(60), "MySQL should end a silent handshake"
        authenticate(connection)

    def lose_the_connection(tx, commands):
        monkeypatch.setattr(pymysql.Connection, "_request_authentication", too_late)
        with suppress(OperationalError):  # it interrupts itself
            tx.connection.exec_driver_sql("KILL CONNECTION_ID()")
        tx.connection.exec_driver_sql("SELECT 1")

    with pytest.raises(Unavailable) as refused:
        database.write_blocking(lose_the_connection, ["cy"])
    assert "Packet sequence number wrong" in str(refused.value.__cause__)

import asyncio
import threading
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from windfall.credit.domain.ledger import Account, Purpose
from windfall.credit.ledger.posting import TransferCommand, grant_credit
from windfall.credit.tables import accounts, schema
from windfall.errors import InsufficientCredit, Internal, Overloaded, Unavailable
from windfall.store import Store, migrating
from windfall.store.schema import OutboxRow, outbox

pytestmark = pytest.mark.core


@pytest.fixture
def database(settings):
    with closing(Store(settings.model_copy(update={"lane_room": 50}), schema)) as store:
        migrating.migrate(store)
        yield store.shards[0]


def deposit(tx, users):
    def step(tx, user):
        account = tx.put(accounts, tx.one(accounts, (user, "points")).grant(1, tx.now))
        if user == "refused":
            raise InsufficientCredit(balance=0, needed=1)
        if user == "faulty":
            raise RuntimeError("a bug")
        return account.balance, len(users)

    tx.lock_or_insert(accounts, (Account(user, "points") for user in users))
    return tx.each(users, step)


async def balance(database, user):
    account = await database.get(accounts, (user, "points"))
    return account.balance if account else 0


async def occupy(database):
    """Keep the write queue busy until the returned event is set."""
    started, release = threading.Event(), threading.Event()

    def stall(tx, commands):
        started.set()
        release.wait()
        return commands

    task = asyncio.create_task(database.write(stall, None))
    await asyncio.to_thread(started.wait)
    return release, task


async def queued(database, user, **options):
    task = asyncio.create_task(database.write(deposit, user, **options))
    await asyncio.sleep(0)  # lets it reach the write queue
    return task


async def test_waiting_requests_share_a_transaction_and_see_those_before_them(database):
    outcomes = await asyncio.gather(*(database.write(deposit, "ada") for _ in range(20)))
    assert outcomes == [(n, 20) for n in range(1, 21)]
    assert await balance(database, "ada") == 20


async def test_work_that_is_still_queued_when_the_database_closes_meets_an_outage(database, caplog):
    release, running = await occupy(database)
    write = await queued(database, "ada", critical=True)
    release.set()
    database.close()
    await running
    for late in (write, balance(database, "ada"), database.read(id), database.read_snapshot(id)):
        with pytest.raises(Unavailable):
            await late
    assert not caplog.text


async def test_two_copies_of_a_request_in_one_batch_have_one_effect(database):
    transfer = TransferCommand.of("tests", "K", "ada", "points", 10, Purpose("request", "K", ""))
    first, second = await database.write_all(grant_credit, [transfer, transfer])
    assert (first.replayed, second.replayed, first.entry) == (False, True, second.entry)
    assert await balance(database, "ada") == 10


async def test_a_refusal_or_fault_touches_no_neighbour(database):
    users = ["ada", "refused", "bo", "faulty", "ada"]
    outcomes = await database.write_all(deposit, users)
    assert [type(each) for each in outcomes] == [tuple, InsufficientCredit, tuple, Internal, tuple]
    assert [await balance(database, user) for user in users] == [2, 0, 1, 0, 2]


async def test_a_full_write_queue_refuses_first_writes_and_keeps_room_for_later_steps(database):
    release, stalled = await occupy(database)
    waiting = [await queued(database, "ada") for _ in range(50)]
    refused, critical = await queued(database, "ada"), await queued(database, "ada", critical=True)
    release.set()
    with pytest.raises(Overloaded):
        await refused
    await asyncio.gather(stalled, critical, *waiting)
    assert await balance(database, "ada") == 51


async def test_only_a_first_write_is_dropped_when_its_caller_leaves(database):
    release, stalled = await occupy(database)
    for task in (await queued(database, "first"), await queued(database, "later", critical=True)):
        task.cancel()
    release.set()
    await asyncio.gather(stalled, database.write(deposit, "ada"))
    assert (await balance(database, "first"), await balance(database, "later")) == (0, 1)


async def test_two_processes_lose_no_update(database, settings):
    users = [f"user{n}" for n in range(30)]

    async def hammer(database, order):
        for _ in range(10):
            assert all(isinstance(each, tuple) for each in await database.write_all(deposit, order))

    with closing(Store(settings, schema)) as other:
        await asyncio.gather(hammer(database, users), hammer(other.shards[0], users[::-1]))
    assert [await balance(database, user) for user in users] == [20] * 30


async def test_a_row_that_was_missing_when_locked_stays_missing(database):
    """Or a use case would act on two states of the world, and the insert that guards it never fail."""

    def look_twice(tx, commands):
        tx.lock(accounts, [("late", "points")])
        tx._store("insert", accounts, [("late", "points")], {("late", "points"): Account("late", "points")})
        tx.lock(accounts, [("late", "points")])
        return [tx.get(accounts, ("late", "points"))]

    assert await database.write(look_twice, None) is None


async def test_a_row_that_was_wrongly_expected_to_be_missing_is_read_on_the_retry(database):
    seen = []

    def open_account(tx, users):
        tx.expect_missing(accounts, [("ada", "points")])
        seen.append(tx.get(accounts, ("ada", "points")))
        return [seen[-1] or tx.add(accounts, Account("ada", "points"))]

    opened = [await database.write(open_account, None) for _ in range(2)]
    assert seen == [None, None, opened[0]] and opened[1] == opened[0]


async def test_two_processes_that_pay_the_same_new_users_pay_each_request_once(database, settings):
    def grants(*request_ids):
        return [
            TransferCommand.of("tests", id, f"user{n}", "points", 1, Purpose("request", id, ""))
            for n in range(30)
            for id in request_ids
        ]

    with closing(Store(settings, schema)) as other:
        outcomes = await asyncio.gather(
            database.write_all(grant_credit, grants("both", "first"), critical=True),
            other.shards[0].write_all(grant_credit, grants("second", "both")[::-1], critical=True),
        )
    assert sum(each.replayed for own in outcomes for each in own) == 30
    assert [await balance(database, f"user{n}") for n in range(30)] == [3] * 30


@given(st.text(st.characters(codec="utf-8"), max_size=128), st.integers(-(2**63), 2**63 - 1), st.binary())
@hypothesis_settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_value_comes_back_as_it_was_written(database, text, number, data):
    row = OutboxRow(f"'%s\\{text}"[:128], number, 2**62, data)

    def write(tx, rows):
        return [tx.put(outbox, each) for each in rows]

    assert database.write_blocking(write, [row]) == [row]
    assert database.read_blocking(lambda view: view.get(outbox, (row.id,))) == row


async def test_a_failed_statement_logs_none_of_its_values(database, caplog):
    def insert(tx, users):
        return [tx.add(accounts, Account(user, "points")) for user in users]

    await database.write(insert, "SECRET")
    with pytest.raises(Internal):
        await database.write(insert, "SECRET")
    assert "IntegrityError" in caplog.text
    assert "SECRET" not in caplog.text and b"SECRET".hex() not in caplog.text

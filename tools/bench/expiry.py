"""Measures calls while a million users' credit is due to expire, and spends from very many lots.

The accounts and lots are written straight to the tables. No entry explains them, so there is no audit.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bench import workloads
from bench.frozen import ROWS_PER_COMMIT, ScatteredTestbed, combine
from bench.rounds import Figures, Measurement, figure, interleave, ratio, with_target
from bench.testbed import Load, Testbed
from driver.concurrency import eventually
from localstack import Stack
from windfall.api.credit.v1.credit_pb2 import SpendRequest
from windfall.credit.domain.lots import CALLER, Lot
from windfall.credit.tables import entries
from windfall.sharding import slot_of
from windfall.store import Database, engines
from windfall.values import DAY, DEFAULT_UNIT, SECOND, Micros, system_clock

DUE_USERS, MANY_LOTS, FEW_LOTS = 1_000_000, 10_000, 3
SPENDERS, SPENDS, PRICE, SMALL_GRANT = 8, 600, 3, 10
# By name: a load, and its operations in one round. They take about as long as each other.
LOADS: dict[str, tuple[Callable[[Testbed, int], Load], int]] = {
    "grant": (workloads.grants, 7000),
    "draw": (workloads.draws, 3000),
}
ASIDE = "lots_aside"


def expiry(stack: Stack, users: int = DUE_USERS, lots: int = MANY_LOTS, scale: float = 1) -> Figures:
    """`scale` shrinks the loads, for a test."""
    with ScatteredTestbed(stack, "expiring", users) as testbed:
        for make_load, size in LOADS.values():  # to warm up
            testbed.run(make_load(testbed, int(size * scale / 4)), may_fail=True)
        return _spend_from_many_lots(testbed, lots, scale) | _call_while_due(testbed, users, scale)


def _spend_from_many_lots(testbed: Testbed, lots: int, scale: float) -> Figures:
    later = system_clock() + 365 * DAY

    def new_users(users: int, lots_each: int) -> list[str]:
        """They hold the same credit, however many lots it is in."""
        ids, amount = [testbed.new_id("spender") for _ in range(users)], SMALL_GRANT * lots // lots_each
        _seed(testbed, "lots", (_lot(id, later + n * SECOND, amount) for id in ids for n in range(lots_each)))
        return ids

    def run(users: Sequence[str]) -> Measurement:
        requests = [
            SpendRequest(request_id=testbed.new_id("request"), user_id=users[n % len(users)], amount=PRICE)
            for n in range(int(SPENDS * scale))
        ]
        return testbed.run(Load("credit.Spend", requests, lambda reply: bool(reply.expiring), len(users)))

    def spend_all() -> Measurement:
        [user] = new_users(1, lots)
        started = time.monotonic()
        assert testbed.client.credit.spend(user_id=user, amount=SMALL_GRANT * lots).balance == 0
        return {"seconds": time.monotonic() - started}

    few, many = new_users(SPENDERS, FEW_LOTS), new_users(SPENDERS, lots)
    run(few + many)  # to warm up
    results = interleave(few=partial(run, few), many=partial(run, many), all=spend_all)
    return {
        f"spends with {lots:,} lots, over {FEW_LOTS}": with_target(
            ratio(results["many"], results["few"]), at_least=0.8, at_most=1.25
        ),
        f"spends a second with {FEW_LOTS} lots": figure(results["few"]),
        f"seconds for one spend of all {lots:,} lots": figure(results["all"], "seconds"),
    }


def _call_while_due(testbed: Testbed, users: int, scale: float) -> Figures:
    """One deployment has its table of lots swapped. With two, the busy worker would slow them both."""
    shards, midnight = testbed.stores["credit"].shards, system_clock()
    _execute(shards, f"CREATE TABLE {ASIDE} LIKE lots")
    _seed(testbed, ASIDE, (_lot(id, midnight, 100) for id in sorted(f"user-{n}" for n in range(users))))
    # A rename reloads the saved statistics. If they date from when the table was empty, MySQL scans it.
    _execute(shards, f"ANALYZE TABLE lots, {ASIDE}")
    swap = partial(_execute, shards, f"RENAME TABLE lots TO swapped, {ASIDE} TO lots, swapped TO {ASIDE}")

    def run_both(name: str) -> tuple[Measurement, Measurement]:
        """The runs with none due come first and last, so that drift favours neither side."""
        make_load, size = LOADS[name]
        first, second, third, last = (make_load(testbed, int(size * scale / 2)) for _ in range(4))
        before, swapped_at = testbed.run(first), system_clock()
        swap()
        eventually(lambda: _count_expiries(shards, swapped_at, system_clock()), 60)
        started = system_clock()
        due = combine(testbed.run(second), testbed.run(third))
        ended = system_clock()
        swap()
        due["expiries"] = _count_expiries(shards, started, ended) * SECOND / (ended - started)
        return combine(before, testbed.run(last)), due

    results = interleave(**{name: partial(run_both, name) for name in LOADS})
    assert _count_expiries(shards, midnight, system_clock()) < users, "the due lots ran out"
    report: Figures = {}
    for name, pairs in results.items():
        quiet, due = zip(*pairs, strict=True)
        report[f"{name}s with {users:,} due, over none"] = with_target(ratio(due, quiet), at_least=0.8)
        report[f"{name}s a second with none due"] = figure(quiet)
        # With none, the calls only met the worker's pause, and their ratio would mean nothing.
        report[f"expiries a second beside the {name}s"] = with_target(figure(due, "expiries"), at_least=1)
    return report


def _lot(user_id: str, expires_at: Micros, amount: int) -> Lot:
    """Its reminder has been sent."""
    return Lot(user_id, DEFAULT_UNIT, expires_at, expires_at, "", CALLER, amount, due_at=expires_at)


def _seed(testbed: Testbed, table: str, lots: Iterable[Lot]) -> None:
    """Each user's lots are together. Plain SQL is several times faster than the store."""
    by_database: dict[Database, list[tuple[object, ...]]] = defaultdict(list)
    for lot in lots:
        by_database[testbed.stores["credit"].of(lot.user_id)].append((slot_of(lot.user_id), *lot))
    columns = "slot", *Lot._fields
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    for database, rows in by_database.items():
        for start in range(0, len(rows), ROWS_PER_COMMIT):
            with engines.maintainer(database.url).begin() as connection:
                connection.exec_driver_sql(insert, rows[start : start + ROWS_PER_COMMIT])
    _execute(
        by_database,
        "INSERT INTO accounts"
        " (slot, user_id, unit, balance, lifetime_total, entries, updated_at, expiring, lots, next_expiry)"
        " SELECT slot, user_id, unit, SUM(amount), SUM(amount), 0, 0, SUM(amount), COUNT(*), MIN(expires_at)"
        f" FROM {table} LEFT JOIN accounts USING (slot, user_id, unit) WHERE balance IS NULL"
        " GROUP BY slot, user_id, unit",
    )


def _execute(databases: Iterable[Database], statement: str) -> None:
    for database in databases:
        with engines.maintainer(database.url).begin() as connection:
            connection.exec_driver_sql(statement)


def _count_expiries(shards: Sequence[Database], start: Micros, end: Micros) -> int:
    where = entries.c.created_at.between(start, end), entries.c.operation == "expire"
    return sum(shard.read_blocking(lambda view: view.count(entries, *where)) for shard in shards)

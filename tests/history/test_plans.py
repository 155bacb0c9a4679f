"""The reads that must not grow with history: what their plans say, and how much work the database does."""

import re
from datetime import timedelta

import pytest

from driver.history import (
    BUSY,
    MONTH,
    NOW,
    RARE,
    RARE_DAY,
    TEN_MONTHS,
    make_history,
    reads,
    store_rows,
    summarize,
)
from tests.harness.shop import Stall
from tests.harness.statements import recording_statements
from windfall.activity.tables import purchases, sku_orders
from windfall.api.award.v1.award_pb2 import WIN_STATE_CLAIMED
from windfall.award.domain.remedies import Grant, Void
from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import Code, codes, frozen_users, grants, voids, wins
from windfall.cli.statement.build import build_statement
from windfall.credit import tables as credit
from windfall.credit.domain.users import FreezeRequest
from windfall.credit.ledger.expiring import expire_lots
from windfall.runtime import monitoring
from windfall.store import engines
from windfall.store.freezes import FreezeState
from windfall.store.schema import LogEntry, operator_log
from windfall.values import DAY, to_micros

pytestmark = pytest.mark.extra

PER_DAY = 10
GROWING = re.compile(
    r"\b(codes|shortfalls|takebacks|summary_periods|[a-z_]+_\d{3}"
    r"|accounts|actions|code_changes|members|outcomes|purchases|quotas|reservations|usages|verdicts"
    r"|erasures|freeze_requests|frozen_users|grants|operator_log|refunds|removals|restocks|stock_returns|voids"
    r"|lots|expired_lots|waivers"
    r")(_by_\d)?\b"
)
UNINDEXED = "a read with no index"


def selects_of(suite, read):
    """Makes a read, and gives its queries of the tables that grow."""
    with recording_statements(*suite.auditor.stores.values()) as statements:
        read()
    return [
        each
        for each in statements
        if each.text.lstrip("(").startswith("SELECT") and GROWING.search(each.text)
    ]


def on_sqlite(connection, statement, parameters):
    """The tables that are scanned whole, and the instructions that are run."""
    plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
    scans = [step.detail for step in plan if re.search(r"^SCAN|AUTOMATIC|ANY\(", step.detail)]
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    connection.exec_driver_sql(statement, parameters).all()
    connection.connection.set_progress_handler(None, 1)
    return scans, len(steps)


def on_mysql(connection, statement, parameters):
    """The tables that are scanned whole, and the rows that are read."""

    def rows_read():
        return sum(int(n) for _, n in connection.exec_driver_sql("SHOW STATUS LIKE 'Handler_read%%'"))

    plan = connection.exec_driver_sql(f"EXPLAIN FORMAT=TRADITIONAL {statement}", parameters).mappings()
    scans = [step["table"] for step in plan if step["type"] in ("ALL", "index")]
    # Otherwise the rows that the storage engine rejects would not be counted.
    connection.exec_driver_sql("SET optimizer_switch = 'index_condition_pushdown=off'")
    before = rows_read()
    connection.exec_driver_sql(statement, parameters).all()
    return scans, rows_read() - before


def examine(suite, read):
    """Makes a read, and runs each of its statements again. Gives those that scan, and the work of all."""
    selects, scans, work = selects_of(suite, read), [], 0
    for url in {url for url, _, _ in selects}:
        explain = on_sqlite if url.get_backend_name() == "sqlite" else on_mysql
        with engines.maintainer(url).connect() as connection:
            for _, statement, parameters in (each for each in selects if each[0] == url):
                scanned, its_work = explain(connection, statement, parameters)
                scanned = list(filter(GROWING.search, scanned))
                scans += [(scanned, statement)] if scanned else []
                work += its_work
    return scans, work


def make_remedies(days):
    """Each day some users are frozen, and a parcel is claimed. There are a dozen voids and grants."""
    for day in days:
        moment = to_micros(NOW) - day * DAY
        for user_id in (f"cheat-{day:03}-{number}" for number in range(3)):
            for table in (frozen_users.table, credit.frozen_users.table):
                yield table, FreezeState(user_id, 1, moment)
            yield (
                credit.freeze_requests,
                FreezeRequest(user_id, "", "freeze", "id", 0, 1, True, "ops", "", moment, None),
            )
        for user_id in (f"cheat-{day:03}-0", f"winner-{day:03}"):
            win = Win(user_id, user_id, BUSY, "", 1, "", "lamp", "physical", "", b"", "", 0, moment)
            yield wins, win._replace(state=WinState.CLAIMED, created_at=moment, updated_at=moment)
        if day < MONTH and day % 3 == 0:  # no summary holds these, so a statement reads each
            yield voids, Void(user_id, "id", BUSY, WinState.COMPENSATED, moment, "points", 9, moment, None)
            yield grants, Grant(user_id, "", "id", 0, "id", BUSY, BUSY, "", "points", 9, moment)


def store_log(suite, days):
    """In each of the award service's databases. It is written behind its head, as no audit reads it."""

    def add(tx, entries):
        return [tx.add(operator_log, entry) for entry in entries]

    def entry(day, number):
        name = RARE if (day, number) == (RARE_DAY, 0) else BUSY
        moment = to_micros(NOW) - day * DAY
        return LogEntry(
            day * PER_DAY + number + 1, 0, moment, name, "void win", "", name, name, "", "{}", "{}"
        )

    for database in suite.app("award").store.databases:
        database.write_blocking(add, [entry(day, number) for day in days for number in range(PER_DAY)])


def operators_reads(client):
    def first(list_items, **fields):
        """A small page, which each part of a table can fill from the shorter history too."""
        return lambda: next(iter(list_items(page_size=3, **fields)))

    def log(**filters):
        return first(client.admin.list_log_entries, service="award", **filters)

    return {
        "ListLogEntries": log(),
        **{f"ListLogEntries by {field}": log(**{field: RARE}) for field in ("actor", "campaign", "user_id")},
        "ListLogEntries by a busy campaign": log(campaign=BUSY),
        "ListLogEntries until a week ago": log(end_time=NOW - timedelta(days=7)),
        "ListFrozenUsers": first(client.credit.list_frozen_users),
        "ListFrozenUsers by user": first(client.credit.list_frozen_users, user_id="cheat-001-1"),
        "ListDeliveries that are not held": first(client.award.list_deliveries, state=WIN_STATE_CLAIMED),
        "RankUsers of a small activity": lambda: client.query.rank_users(activity_id=RARE),
        "the statement of all credit": lambda: build_statement(client, None, None, None, "UTC"),
    }


def test_ten_times_the_history_is_read_with_no_scan_and_little_more_work(past):
    apps, award = past.nodes[0].apps, past.app("award").store.shards[0]

    def gauges():
        for service in past.services:
            for database in apps[service.name].store.databases:
                past.run(monitoring._readings(service, database, 0))

    all_reads = {
        **reads(past.client, apps, past.run),
        **operators_reads(past.client),
        "the gauges": gauges,
        UNINDEXED: lambda: award.read_blocking(lambda view: view.count(wins, wins.c.title == "none")),
    }
    results = []
    for days in (range(MONTH), range(MONTH, TEN_MONTHS)):
        past.run(store_rows(apps, [*make_history(days, PER_DAY), *make_remedies(days)]))
        store_log(past, days)
        past.run(summarize(apps, from_the_start=True))
        results.append({title: examine(past, read) for title, read in all_reads.items()})

    short, long = results
    growth = {title: long[title][1] / short[title][1] for title in all_reads}
    print({title: (short[title][1], long[title][1]) for title in all_reads})
    assert long.pop(UNINDEXED)[0] and growth.pop(UNINDEXED) > 5
    # It walks the key from its start, which counts as a scan. Its growth shows that it stops at a full page.
    assert all(
        statement.startswith("SELECT frozen_users.") for _, statement in long.pop("ListFrozenUsers")[0]
    )
    assert {title: scans for title, (scans, _) in long.items() if scans} == {}
    assert {title: ratio for title, ratio in growth.items() if ratio > 1.5} == {}


def test_ten_times_the_lots_and_redemptions_cost_one_buyer_no_scan_and_little_more_work(past):
    client, stall, buyer = past.client, Stall(past, {"code": {}}, purchase_limit=9), past.new()
    client.award.add_codes(award_id=stall.id, codes=[f"free-{number}" for number in range(200)])
    for days in (30, 60):
        client.credit.grant(user_id=buyer, amount=1000, expire_time=NOW + timedelta(days=days))
    stall.redeem(buyer)
    past.wait_for_events()
    tables = credit.accounts, credit.lots, sku_orders, purchases
    models = [(table, past.rows(table, user_id=buyer)[0]) for table in tables]

    def others(numbers):
        for number in numbers:
            id = f"other-{number}"
            yield from ((table, row._replace(user_id=id)) for table, row in models)
            yield codes, Code(stall.id, id, -number, id)

    def buy_and_cancel():
        order = stall.redeem(buyer)
        past.wait_for_events()
        client.award.cancel_redemption(user_id=buyer, order_id=order.order_id, reason="asked")
        past.wait_for_events()

    all_reads = {
        "GetBalance": lambda: past.balance(buyer),
        "Spend": lambda: client.credit.spend(user_id=buyer, amount=1),
        "ListItems": lambda: stall.listing(buyer),
        "Redeem and CancelRedemption": buy_and_cancel,
        "ListRedemptions": lambda: next(iter(stall.api.list_redemptions(user_id=buyer, page_size=1))),
        "the worker that expires credit": lambda: past.run(expire_lots(past.app("credit"))),
    }
    results = []
    for numbers in (range(1, 200), range(200, 2000)):
        past.run(store_rows(past.nodes[0].apps, others(numbers)))
        results.append({title: examine(past, read) for title, read in all_reads.items()})

    short, long = results
    assert {title: scans for title, (scans, _) in long.items() if scans} == {}
    growth = {title: long[title][1] / short[title][1] for title in all_reads}
    assert {title: ratio for title, ratio in growth.items() if ratio > 1.5} == {}

"""Whatever is stored, and whatever has changed since, the answers are those that the rows give."""

from collections import Counter, defaultdict
from datetime import timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from driver.history import BUSY, NOW, RARE, make_history, store_rows, summarize
from windfall.activity.tables import draw_orders
from windfall.api.award.v1.award_pb2 import WIN_STATE_COMPENSATED, WIN_STATE_EXPIRED
from windfall.api.query.v1 import query_pb2 as pb
from windfall.api.strategy.v1.strategy_pb2 import RollResponse
from windfall.award.domain.wins import WinState
from windfall.award.tables import voids, wins
from windfall.credit.summaries import ENTRIES
from windfall.credit.tables import entries, shortfalls
from windfall.query.domain.records import RecordKind
from windfall.query.index import index_of
from windfall.query.tables import records
from windfall.rebate.tables import rewards, takebacks
from windfall.redpacket.tables import grabs, packets
from windfall.registry import REPORTING
from windfall.runtime.summarizer import Summarizer
from windfall.store import Tx, engines
from windfall.store.schema import summary_periods, summary_progress
from windfall.summaries import building, reading
from windfall.summaries.periods import pending_of
from windfall.values import DAY, HOUR, MINUTE, system_clock, to_datetime, to_micros
from windfall.values.win_ids import REDEEMED

END = to_micros(NOW)
DAYS = [0, 1, 2, 9, 20, 70]
ZONE = ZoneInfo("Pacific/Chatham")  # its hours start at a quarter past, and its day 70 days ago had 25


class Past:
    """Rows in a suite, and the answers that they should give."""

    def __init__(self, suite):
        self.suite, self.apps, self.rows = suite, suite.nodes[0].apps, defaultdict(dict)
        self.put(make_history(DAYS, per_day=20, busy_minutes=90))
        self.summarize(from_the_start=True)

    def put(self, rows):
        rows = list(rows)
        self.suite.run(store_rows(self.apps, rows))
        for table, row in rows:
            self.rows[table][table.key_of(row)] = row

    def of(self, table):
        return list(self.rows[table].values())

    def summarize(self, **options):
        self.suite.run(summarize(self.apps, **options))

    def advance(self, **span):
        """The workers are not woken, so that the test decides when they summarize."""
        self.suite.clock.stand_at(self.suite.clock.now() + timedelta(**span))

    def periods(self, count):
        """All time, and then periods whose ends are a row's moment, or the start of its minute or hour."""
        random, moments = Random(count), [each.created_at for each in self.of(records)]
        yield 0, self.suite.clock()
        for _ in range(count):
            ends = (each - each % random.choice([1, MINUTE, HOUR]) for each in random.sample(moments, 2))
            yield tuple(sorted(ends))

    def figures(self, campaign, begins, ends):
        counts, amounts = Counter(), Counter()

        def add(row, moment, amount, *key):
            if row.campaign == campaign and begins <= moment < ends:
                counts[key] += 1
                amounts[key] += amount

        for row in self.of(draw_orders):
            for roll in RollResponse.FromString(row.results).rolls:
                add(row, row.created_at, roll.amount, "drawn", roll.unit)
        for row in self.of(wins):
            add(row, row.drawn_at, row.amount or row.cost, "wins", "points", row.award_id, row.state)
            if row.kind == "credit" and row.draw_id.startswith(REDEEMED):
                add(row, row.drawn_at, row.amount, "bought", row.unit)
            if row.state == WinState.COMPENSATED:
                add(row, row.updated_at, row.amount, "compensated", row.unit)
        for row in self.of(voids):
            if row.previous_state == WinState.COMPENSATED:
                add(row, row.previous_update, row.due, "compensated", row.unit)
        for row in self.of(entries):
            add(row, row.created_at, abs(row.amount), "entries", row.unit, row.source_kind, row.operation)
        for owed in self.of(shortfalls):
            for row in self.of(entries):
                if row.source_id == owed.source_id and row.operation == "reclaim":
                    reversal = "earlier" if owed.reversed_at < begins else "within"
                    add(row, row.created_at, -row.amount, "shortfall paid", row.unit, reversal)
        for row in self.of(rewards):
            add(row, row.created_at, row.amount, "rewards", row.unit, row.state)
        for row in self.of(takebacks):
            add(row, row.created_at, row.shortfall, "shortfall", row.unit)
        for row in self.of(grabs):
            add(self.rows[packets][row.packet_id,], row.grabbed_at, row.amount, "grabbed", "points")
        for row in self.of(packets):
            add(row, row.closed_at, row.returned_amount, "left over", row.unit)
        return {key: (counts[key], amounts[key]) for key in counts}

    def assert_figures(self, periods=2):
        for begins, ends in self.periods(periods):
            period = {"begin_time": to_datetime(begins), "end_time": to_datetime(ends)}
            found = {
                (each.name, each.unit, *each.labels): (each.count, int(each.amount))
                for service in REPORTING
                for each in self.suite.client.admin.sum_records(
                    service=service, campaign=BUSY, **period
                ).figures
            }
            assert found == self.figures(BUSY, begins, ends)

    def assert_totals(self, periods=2):
        def expected(begins, ends):
            theirs = [e for e in self.of(records) if e.activity_id == BUSY and begins <= e.created_at < ends]
            draws = [each for each in theirs if each.kind == RecordKind.DRAW]
            return len({each.user_id for each in draws}), len(draws), sum(each.amount for each in theirs)

        def found(totals):
            return totals.players, totals.draws, sum(int(each.amount) for each in totals.credit_paid)

        for number, (begins, ends) in enumerate(self.periods(periods)):
            interval = pb.INTERVAL_HOUR if number % 2 else pb.INTERVAL_DAY
            period = {"begin_time": to_datetime(begins), "end_time": to_datetime(ends)}
            answer = self.suite.client.query.get_totals(
                activity_id=BUSY, interval=interval, timezone=ZONE.key, **period
            )
            assert found(answer.totals) == expected(begins, ends)
            assert sum(part.draws for part in answer.intervals) == answer.totals.draws
            for part in answer.intervals:
                starts = part.begin_time.ToMicroseconds()
                next_day = to_micros(to_datetime(starts, ZONE) + timedelta(days=1))
                stops = starts + HOUR if number % 2 else next_day
                assert found(part) == expected(max(begins, starts), min(ends, stops))
        whole = self.suite.client.query.get_totals(activity_id=BUSY).totals
        assert found(whole) == expected(0, END + DAY)

    def pending(self, name):
        return [pending_of(each) for each in self.suite.rows(summary_progress, name=name)]

    def first(self, table, days_ago, **equal):
        def matches(row):
            return row.campaign == BUSY and equal.items() <= row._asdict().items()

        rows = (row for row in self.of(table) if matches(row) and row.created_at > END - days_ago * DAY - DAY)
        return min(rows, key=lambda row: row.created_at)


@pytest.fixture
def rows(past):
    return Past(past)


def test_any_period_has_the_figures_and_totals_of_its_rows(rows):
    assert {stretch.begins for each in rows.pending("entries") for stretch in each} == {
        END - END % MINUTE - 2 * MINUTE
    }
    rows.assert_figures(periods=12)
    rows.assert_totals(periods=8)


def test_a_period_that_begins_between_a_reversal_and_its_payment_counts_the_payment_as_earlier(rows):
    owed = rows.first(entries, 9, operation="reclaim")
    reversed_at = rows.rows[shortfalls][owed.user_id, "points", owed.source_id].reversed_at
    rows.periods = lambda count: [
        (reversed_at, END),
        (reversed_at + 1, END),
        (reversed_at + 1, owed.created_at),
    ]
    rows.assert_figures()


def test_bought_credit_has_a_figure_and_an_expiry_is_no_payment_of_a_shortfall(rows):
    win = rows.first(wins, 9, state=WinState.DELIVERED)._replace(
        kind="credit", unit="points", amount=40, cost=0
    )
    payment = rows.first(entries, 9, operation="reclaim")
    expiry = payment._replace(operation="expire", request_id="expiry", source_id="expiry")
    rows.put(
        [(wins, win._replace(draw_id=id)) for id in (f"{REDEEMED}order-0", "drawn")] + [(entries, expiry)]
    )
    rows.summarize(from_the_start=True)
    assert rows.figures(BUSY, 0, END)["bought", "points"] == (1, 40)
    rows.assert_figures()


def test_small_rounds_store_the_same_as_large_ones(rows, monkeypatch):
    stored = rows.suite.rows(summary_periods, name="entries")
    for shard in rows.apps["credit"].store.shards:
        with shard.snapshot() as view:
            for table in (summary_periods, summary_progress):
                view.connection.execute(view.parts(table)[0].delete())
            view.connection.commit()
    monkeypatch.setattr(building, "ROWS_PER_ROUND", 20)
    rows.suite.run(Summarizer(ENTRIES).catch_up(rows.apps["credit"]))

    def unordered(periods):
        return sorted((*each[:4], sorted(each.tallies)) for each in periods)

    assert stored and unordered(rows.suite.rows(summary_periods, name="entries")) == unordered(stored)


def test_an_old_win_that_changes_is_counted_and_listed_in_its_new_state_at_once(rows):
    win = rows.first(wins, 70, state=WinState.EXPIRED)
    rows.put([(wins, win.compensate(END, "points", 500, confirm_not_delivered=False, allow_pending=False))])
    rows.advance(seconds=1)
    for _ in range(2):
        rows.assert_figures()
        listed = rows.suite.client.award.list_deliveries(state=WIN_STATE_COMPENSATED, campaign=BUSY)
        assert win.draw_id in [each.draw_id for each in listed]
        rows.advance(minutes=5)
        rows.summarize()
    assert all(len(each) == 1 for each in rows.pending("wins"))


def test_a_compensation_stays_in_its_period_when_its_win_is_voided(rows):
    def compensations():
        return {key: sums for key, sums in rows.figures(BUSY, 0, END).items() if key[0] == "compensated"}

    suite, win, before = rows.suite, rows.first(wins, 70, state=WinState.COMPENSATED), compensations()
    stored = sorted(suite.rows(summary_periods, name="compensated"))
    suite.client.award.void_win(user_id=win.user_id, draw_id=win.draw_id, reason="a bot")
    suite.wait_for_events()
    for table in (wins, voids, entries):
        rows.rows[table] = {table.key_of(row): row for row in suite.rows(table)}
    assert compensations() == before and rows.of(voids)
    rows.advance(seconds=1)
    rows.assert_figures()
    assert stored and sorted(suite.rows(summary_periods, name="compensated")) == stored
    rows.advance(minutes=5)
    for from_the_start in (False, True):
        rows.summarize(from_the_start=from_the_start)
        rows.assert_figures()


def test_an_unfinished_order_holds_back_only_its_own_minute(rows):
    order = rows.first(draw_orders, 9)
    rows.put([(draw_orders, order._replace(state="recorded", results=b"", tried_at=END))])
    rows.summarize(from_the_start=True)
    minute = order.created_at - order.created_at % MINUTE
    assert [each[:-1] for each in rows.pending("drawn") if each[:-1]] == [[(minute, minute + MINUTE)]]
    rows.put([(draw_orders, order)])
    rows.assert_figures()
    rows.summarize()
    assert all(len(each) == 1 for each in rows.pending("drawn"))
    rows.assert_figures()


def test_records_that_come_late_or_twice_count_each_player_once(rows):
    draws = [each for each in rows.of(records) if each.kind == RecordKind.DRAW and each.activity_id == BUSY]
    late = [
        each._replace(id=f"late-{number}", created_at=each.created_at + shift)
        for number, shift in enumerate([-30 * DAY, -DAY, -HOUR, -MINUTE, -1, 0, MINUTE] * 2)
        for each in [draws[number * 7]]
    ]
    rows.put((records, each._replace(indexed_at=END)) for each in [*late, *draws[:5]])
    for _ in range(2):
        rows.assert_totals()
        rows.advance(minutes=5)
        rows.summarize()


def test_records_that_a_reindex_removes_leave_the_totals(rows):
    cutoff = END - 15 * DAY
    assert rows.suite.run(index_of(rows.apps["query"]).prune(cutoff))
    rows.rows[records] = {key: row for key, row in rows.rows[records].items() if row.indexed_at >= cutoff}
    rows.assert_totals()
    rows.summarize()
    rows.assert_totals()


@pytest.mark.parametrize("rows_passed", [0, reading.MAX_ROWS_PASSED])
def test_pages_that_skip_stretches_of_time_miss_nothing(rows, monkeypatch, rows_passed):
    monkeypatch.setattr(reading, "MAX_ROWS_PASSED", rows_passed)
    client = rows.suite.client
    for filters in ({"campaign": RARE}, {"award_id": BUSY}, {"campaign": RARE, "award_id": BUSY}, {}):
        wanted = filters.items() | {("state", WinState.EXPIRED)}
        expired = sorted((e.drawn_at, e.draw_id) for e in rows.of(wins) if wanted <= e._asdict().items())
        listed = client.award.list_deliveries(state=WIN_STATE_EXPIRED, page_size=4, **filters)
        assert [each.draw_id for each in listed] == [id for _, id in expired]
    for kind, filters in (
        (RecordKind.COMPENSATION, {}),
        (RecordKind.DRAW, {"activity_id": BUSY}),
        (RecordKind.GRAB, {}),
        (RecordKind.GRAB, {"packet_id": RARE}),
        (RecordKind.DRAW, {"award_id": RARE}),
        (RecordKind.GRAB, {"campaign": RARE}),
    ):
        wanted = filters.items() | {("kind", kind)}
        newest = sorted((e.position for e in rows.of(records) if wanted <= e._asdict().items()), reverse=True)
        found = client.query.search_records(kinds=[f"RECORD_KIND_{kind.name}"], page_size=25, **filters)
        assert newest and [each.id for each in found] == [id for _, id in newest]


def test_a_replica_whose_clock_is_slow_reopens_the_minutes_that_it_writes_in(rows):
    entry = rows.first(entries, 0)
    rows.suite.clock.stand_at(to_datetime(entry.created_at))
    rows.summarize()
    rows.put([(entries, entry._replace(request_id="stamped-early", source_id="", operation="grant"))])
    rows.suite.clock.stand_at(NOW)
    rows.assert_figures()


def test_a_replica_whose_clock_is_fast_closes_no_minute_early(rows):
    rows.advance(days=36500)
    rows.suite.run(Summarizer(ENTRIES).catch_up(rows.apps["credit"]))
    assert all(END < each[-1].begins < system_clock() for each in rows.pending("entries"))


def test_a_round_that_another_overtook_stores_nothing(rows, monkeypatch):
    shard, entry = rows.apps["credit"].store.of(rows.first(entries, 0).user_id), rows.first(entries, 0)
    rows.advance(minutes=5)
    tally = shard.read_snapshot

    async def tally_and_be_overtaken(query):
        monkeypatch.undo()
        stale = await tally(query)
        added = entry._replace(request_id="meanwhile", source_id="", operation="grant", created_at=END)
        rows.rows[entries][entries.key_of(added)] = added
        await store_rows(rows.apps, [(entries, added)])
        await Summarizer(ENTRIES).catch_up(rows.apps["credit"])
        return stale

    monkeypatch.setattr(shard, "read_snapshot", tally_and_be_overtaken)
    rows.summarize()
    assert len(rows.suite.rows(entries, request_id="meanwhile")) == 1
    rows.assert_figures()


@pytest.mark.parametrize("form", ["mysql"], indirect=True)
def test_a_minute_stays_open_while_one_of_its_rows_is_not_committed(rows):
    entry = rows.first(entries, 0)._replace(
        request_id="slow", source_id="", operation="grant", created_at=END
    )
    shard = rows.apps["credit"].store.of(entry.user_id)
    rows.advance(minutes=5)
    with engines.maintainer(shard.url).begin() as connection:
        tx = Tx(connection, shard.topology, catalog=False, now=END, random=Random(0))
        rows.rows[entries][entries.key_of(entry)] = tx.add(entries, entry)
        tx.flush()
        rows.summarize()
    rows.assert_figures()


def test_summaries_from_before_a_reshard_are_not_used(rows):
    """The move is staged here: a row leaves, and the summaries are of another number of databases."""
    entry = rows.first(entries, 9, operation="grant")
    shard = rows.apps["credit"].store.of(entry.user_id)
    with shard.snapshot() as view:
        view.connection.execute(view.parts(summary_progress)[0].update().values(databases=1))
        for part in view.parts(entries):
            view.connection.execute(part.delete().where(part.c.request_id == entry.request_id))
        view.connection.commit()
    del rows.rows[entries][entries.key_of(entry)]
    rows.assert_figures()
    rows.summarize()
    assert {each.databases for each in rows.suite.rows(summary_progress)} == {2}
    rows.assert_figures()

"""The read side. `make test` runs these on the SQL index, and `make test-extra` on OpenSearch."""

import asyncio
import csv
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from tests.harness import invalid
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.packets import crowd, grab, grab_all, send
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.query.v1 import query_pb2 as pb
from windfall.cli.maintenance.reindex import rebuild
from windfall.query.domain.records import Record, RecordKind
from windfall.query.events import index_events
from windfall.query.index import index_of, reindex
from windfall.values import MAX_AMOUNT

pytestmark = pytest.mark.core

LONG_AGO = datetime(2025, 11, 2, tzinfo=UTC)  # New York's clocks go back at 06:00


def search(suite, **filters):
    return list(suite.client.query.search_records(**filters))


def totals(suite, activity_id, **filters):
    return suite.client.query.get_totals(activity_id=activity_id, **filters)


def by_unit(amounts):
    return {each.unit: int(each.amount) for each in amounts}


def drawn(suite, activity_id, user, amount=1, **after):
    fields = {"prize_id": "p", "unit": "points", "draw_time": LONG_AGO + timedelta(**after)}
    return DrawFinished(
        draw_id=suite.new("draw"), user_id=user, activity_id=activity_id, amount=amount, **fields
    )


def index(suite, events):
    """Indexes the events as the consumer does, without sending them to any other service."""
    suite.run(index_events(suite.app("query"), events))


@pytest.fixture(scope="module")
def played(suite):
    """Six users buy five draws and use them. One lamp is replaced with credit."""
    fair = Fair(suite, draws=5, price=3)
    fair.odds(*({"award_id": award, "weight": 1} for award in (fair.lamp, fair.thanks, fair.points)))
    fair.users = [suite.user_with(3) for _ in range(6)]
    for user in fair.users:
        fair.exchange(user)
    fair.results = [(user, result) for user in fair.users for result in fair.draw(user, 5).results]
    fair.grant(fair.users[0])  # which is no exchange
    suite.wait_for_events()
    user, lamp = next(each for each in fair.results if each[1].award_id == fair.lamp)
    suite.client.award.compensate_win(user_id=user, draw_id=lamp.draw_id, amount=500)
    suite.wait_for_events()
    return fair


def test_draws_of_every_shard_are_found_by_activity_user_and_award(suite, played):
    draws = {"activity_id": played.id, "kinds": [pb.RECORD_KIND_DRAW], "page_size": 7}
    for narrowed in ({}, {"user_id": played.users[2]}, {"award_id": played.lamp}, {"campaign": played.id}):
        found = search(suite, **draws, **narrowed)
        assert sorted((each.user_id, each.id, each.title, each.amount) for each in found) == sorted(
            (user, result.draw_id, result.title, result.amount)
            for user, result in played.results
            if narrowed.get("user_id", user) == user and narrowed.get("award_id") in (None, result.award_id)
        )
        times = [each.create_time.ToMicroseconds() for each in found]
        assert times == sorted(times, reverse=True)
    [exchange] = search(suite, user_id=played.users[0], kinds=[pb.RECORD_KIND_EXCHANGE])
    assert (exchange.sku_id, exchange.amount, exchange.count) == (played.sku, 3, 5)


def test_totals_are_what_the_players_were_told(suite, played):
    counted = totals(suite, played.id).totals
    assert (counted.players, counted.draws, counted.exchanges) == (6, 30, 6)
    assert {each.prize_id: each.wins for each in counted.prizes} == Counter(
        r.prize_id for _, r in played.results
    )
    assert by_unit(counted.credit_paid) == {"points": sum(map(suite.balance, played.users))}
    assert by_unit(counted.credit_spent) == {"points": 18}
    assert totals(suite, "nobody plays this") == pb.GetTotalsResponse(totals={})


def test_a_users_packets_sent_and_received(suite):
    own, other = send(suite, 10, 2, greeting="新年好"), send(suite, 7, 1)
    grab(suite, own), grab(suite, other, own.sender_id)
    suite.wait_for_events()

    def listed(direction):
        found = suite.client.query.list_user_packets(user_id=own.sender_id, direction=direction, page_size=1)
        return [(each.packet_id, each.sender_id, each.title, each.amount) for each in found]

    sent, received = (own.id, own.sender_id, "新年好", 10), (other.id, other.sender_id, "", 7)
    assert (listed(pb.DIRECTION_SENT), listed(pb.DIRECTION_RECEIVED)) == ([sent], [received])
    assert listed(pb.DIRECTION_UNSPECIFIED) == [received, sent]


def test_a_rains_grabs_are_found_by_its_id(suite):
    rain = {"id": suite.new("rain"), "funder_id": suite.user_with(5000), "total": 5000, "count": 2500}
    rain = suite.client.redpacket.put_rain(rain=rain).rain
    won = grab_all(suite, rain, users := crowd(suite, 12))
    suite.wait_for_events()
    found = search(suite, packet_id=rain.id)
    assert {each.user_id: each.amount for each in found} == {
        u: w.amount for u, w in zip(users, won, strict=True)
    }


def test_ids_are_compared_byte_for_byte(suite):
    activity, users = suite.new("fair"), ["Ann", "ann", "ánn", "a%n", "a*", "' OR 1=1 --", "🧧"]
    index(suite, [drawn(suite, activity, user) for user in users])
    for user in users:
        assert [each.user_id for each in search(suite, activity_id=activity, user_id=user)] == [user]
    assert totals(suite, activity).totals.players == len(users)


def test_duplicates_and_reordering_change_nothing(suite):
    random, activity = Random(8), suite.new("fair")
    events = [drawn(suite, activity, f"u{n % 9}", n, minutes=7 * n) for n in range(60)]
    arrivals = random.sample(events * 3, 180)
    for start in range(0, 180, 45):
        index(suite, arrivals[start : start + 45])
    counted = totals(suite, activity).totals
    assert (counted.players, counted.draws, by_unit(counted.credit_paid)) == (
        9,
        60,
        {"points": sum(range(60))},
    )
    assert [each.id for each in search(suite, activity_id=activity)] == [
        each.draw_id for each in events[::-1]
    ]


def test_a_period_holds_its_first_instant_and_not_its_last(suite):
    activity = suite.new("fair")
    index(suite, [drawn(suite, activity, f"u{n}", n + 2, microseconds=n) for n in range(-1, 3)])
    period = {"begin_time": LONG_AGO, "end_time": LONG_AGO + timedelta(microseconds=2)}
    assert [each.user_id for each in search(suite, activity_id=activity, **period)] == ["u1", "u0"]
    [hour] = totals(suite, activity, interval=pb.INTERVAL_HOUR, **period).intervals
    assert (hour.players, by_unit(hour.credit_paid)) == (2, {"points": 5})


@pytest.mark.parametrize(
    ("zone", "interval", "expected"),
    [
        ("UTC", "DAY", {"02 00:00": (2, 5), "03 00:00": (1, 1)}),
        ("America/New_York", "DAY", {"01 04:00": (1, 1), "02 04:00": (2, 5)}),  # a day of 25 hours
        ("", "DAY", {"01 16:00": (2, 5), "02 16:00": (1, 1)}),
        (
            "America/New_York",
            "HOUR",
            {"02 03:00": (1, 1), "02 05:00": (2, 3), "02 06:00": (1, 1), "03 04:00": (1, 1)},
        ),
        (
            "Asia/Kathmandu",
            "HOUR",
            {"02 03:15": (1, 1), "02 04:15": (1, 1), "02 05:15": (2, 3), "03 04:15": (1, 1)},
        ),
    ],
)
def test_hours_and_days_follow_the_zone(suite, zone, interval, expected):
    activity, plays = suite.new("fair"), {3.9: "a", 5.1: "a", 5.3: "a", 5.9: "b", 6.1: "b", 28.5: "a"}
    index(suite, [drawn(suite, activity, user, hours=hours) for hours, user in plays.items()])
    counted = totals(suite, activity, interval=f"INTERVAL_{interval}", timezone=zone)
    assert {
        f"{p.begin_time.ToDatetime():%d %H:%M}": (p.players, p.draws) for p in counted.intervals
    } == expected
    assert (counted.totals.players, counted.totals.draws) == (2, 6)


def test_sums_past_64_bits_and_many_players_are_exact(suite):
    activity, players = suite.new("fair"), 10_001
    index(suite, [drawn(suite, activity, f"u{n}", MAX_AMOUNT - 1) for n in range(players)])
    counted = totals(suite, activity).totals
    assert (counted.players, by_unit(counted.credit_paid)) == (
        players,
        {"points": players * (MAX_AMOUNT - 1)},
    )


def test_bad_requests_name_their_field(suite, played):
    backwards = {"begin_time": LONG_AGO, "end_time": LONG_AGO - timedelta(1)}
    for field, filters in [
        ("kinds", {"kinds": [99]}),
        ("end_time", backwards),
        ("page_token", {"page_token": "x"}),
    ]:
        with invalid(field):
            search(suite, **filters)
    with invalid("timezone"):
        totals(suite, played.id, timezone="Mars/Olympus")
    index(suite, [drawn(suite, "long", "u", hours=n) for n in range(1001)])
    with invalid("interval"):
        totals(suite, "long", interval=pb.INTERVAL_HOUR)


def test_results_export_as_csv_in_which_text_stays_text(suite):
    activity = suite.new("fair")
    index(suite, [drawn(suite, activity, f"=1+{n}", n, seconds=n) for n in range(1, 61)])
    command = ("search", "--activity", activity, "--target", suite.target)
    rows = list(csv.DictReader(windfall(*command, "--csv").removeprefix("\ufeff").splitlines()))
    assert [(row["user_id"], row["amount"]) for row in rows] == [
        (f"'=1+{n}", str(n)) for n in range(60, 0, -1)
    ]
    assert rows[0]["time"] == "2025-11-02 08:01:00"
    assert windfall(*command).count("=1+") == 50
    assert len(json.loads(windfall(*command, "--json", "--from", "2025-11-02 08:00:58"))) == 3


def test_the_totals_command(suite, played):
    [*_, last] = (
        windfall("totals", played.id, "--by", "day", "--target", suite.target).split("\n\n")[0].splitlines()
    )
    assert last.split()[:4] == ["in", "all", "6", "30"]
    assert "NOT_FOUND" in windfall("totals", "a slip", "--target", suite.target, exits=2)


def test_reindex_restores_corrects_and_removes_while_queries_and_draws_go_on(suite, played, monkeypatch):
    monkeypatch.setattr(reindex, "CLOCK_SKEW", 0)
    packet = send(suite, 9, 3)
    grab(suite, packet), suite.wait_for_events()
    filters = [{"activity_id": played.id}, {"packet_id": packet.id}]
    before, own = [search(suite, **each) for each in filters], index_of(suite.app("query"))
    suite.run(own.prune(2**62))
    corrupted = before[0][0]
    suite.run(
        own.put(
            [
                Record(corrupted.user_id, id, RecordKind.DRAW, 1, activity_id=played.id)
                for id in (corrupted.id, "x")
            ]
        )
    )
    assert [len(search(suite, **each)) for each in filters] == [2, 0]

    busy, done, drew = Fair(suite), threading.Event(), []

    def keep_busy():
        while not done.is_set() or not drew:
            drew.extend(busy.draw(busy.player()).results)
            assert search(suite, **filters[0])

    with ThreadPoolExecutor(2) as threads:
        playing = threads.submit(keep_busy)
        try:
            _, removed = threads.submit(lambda: asyncio.run(rebuild(suite.settings))).result()
        finally:
            done.set()
        playing.result()
    suite.wait_for_events()
    assert removed == 1 and [search(suite, **each) for each in filters] == before
    assert totals(suite, busy.id).totals.draws == len(drew)

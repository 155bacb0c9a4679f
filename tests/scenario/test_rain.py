"""Rains: funding, grabbing across parts, opening on time and closing."""

from collections import Counter
from datetime import timedelta

import pytest

from tests.harness import at_once, eventually, invalid
from tests.harness.packets import crowd, current, grab, grab_all
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import InsufficientCredit, NotFound, Unavailable
from windfall.redpacket.domain import rain as domain
from windfall.redpacket.tables import fundings, grabs, packets


def new_rain(suite, funds=1000, **fields):
    company = suite.new("company")
    if funds:
        suite.client.credit.grant(company_id=company, amount=funds)
    return pb.Rain(
        **{"id": suite.new("rain"), "funder_company_id": company, "total": 1000, "count": 40} | fields
    )


def put(suite, rain, **options):
    return suite.client.redpacket.put_rain(rain=rain, **options)


def funded_rain(suite, **fields):
    return put(suite, new_rain(suite, **fields)).rain


def funds(suite, rain):
    suite.wait_for_events()
    return suite.client.credit.get_balance(company_id=rain.funder_company_id).balance


def users_of_one_part(suite, rain, size):
    """Users who all start at the same part."""
    [funding] = suite.rows(fundings, rain_id=rain.id)
    ids = funding.part_ids
    return [user for user in crowd(suite, 20 * size) if domain.parts_in_grab_order(ids, user)[0] == ids[0]][
        :size
    ]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(domain, "MAX_SHARES", 7)


def test_a_rain_spreads_over_every_database_and_pays_out_its_total(suite, small_parts):
    rain = funded_rain(suite, sender_id="sponsor", min_share=10, max_share=40)
    parts = suite.rows(packets, rain_id=rain.id)
    assert Counter(suite.settings.topology.database(int(part.id[:3], 16)) for part in parts) == {0: 3, 1: 3}
    users = crowd(suite, 50)
    replies = at_once(lambda user: grab(suite, rain, user), users)
    won = {user: reply.amount for user, reply in zip(users, replies, strict=True) if reply.amount}
    assert Counter(reply.outcome for reply in replies) == {pb.OUTCOME_WON: 40, pb.OUTCOME_SOLD_OUT: 10}
    assert (sum(won.values()), funds(suite, rain)) == (1000, 0)
    assert all(10 <= amount <= 40 and suite.balance(user) == amount for user, amount in won.items())
    packet = current(suite, rain)
    assert (packet.state, packet.sender_id, packet.grabbed_count) == (pb.PACKET_STATE_SOLD_OUT, "sponsor", 40)
    assert packet.luckiest.amount == max(won.values()) == won[packet.luckiest.user_id]
    listed = suite.client.redpacket.list_grabs(packet_id=rain.id, page_size=9)
    assert sorted((each.user_id, each.amount) for each in listed) == sorted(won.items())
    [entry] = suite.client.credit.list_entries(user_id=next(iter(won)))
    assert (entry.source.kind, entry.source.id) == ("grab", rain.id)


def test_nobody_hears_sold_out_while_a_share_is_left_and_nobody_wins_twice(suite, small_parts):
    rain = funded_rain(suite)
    users = users_of_one_part(suite, rain, 41)
    copies = at_once(lambda _: grab_all(suite, rain, users[:40]), range(6))
    for own in zip(*copies, strict=True):
        assert {(reply.outcome, reply.amount) for reply in own} == {(pb.OUTCOME_WON, own[0].amount)}
        assert sum(not reply.replayed for reply in own) == 1
    for _ in suite.nodes:
        *again, late = grab_all(suite, rain, users)
        assert [(r.amount, r.replayed) for r in again] == [(r.amount, True) for r in copies[0]]
        assert late.outcome == pb.OUTCOME_SOLD_OUT


def test_a_part_cannot_be_grabbed_by_its_own_id(suite):
    with pytest.raises(NotFound):
        grab(suite, suite.rows(packets, rain_id=funded_rain(suite).id)[0])


def test_a_rain_opens_on_time_and_returns_the_rest_at_its_end(suite):
    opens = suite.clock.now() + timedelta(hours=1)
    rain = funded_rain(suite, begin_time=opens, end_time=opens + timedelta(minutes=5))
    with suite.clock.stopped(at=opens - timedelta(microseconds=1)):
        early = grab(suite, rain)
        assert (early.outcome, early.open_time) == (pb.OUTCOME_NOT_STARTED, rain.begin_time)
        assert (current(suite, rain).state, funds(suite, rain)) == (pb.PACKET_STATE_NOT_STARTED, 0)
        suite.clock.jump_to(opens)
        won = grab(suite, rain).amount
    suite.clock.advance(minutes=5)
    assert grab(suite, rain).outcome == pb.OUTCOME_EXPIRED
    assert won and funds(suite, rain) == 1000 - won


@pytest.mark.parametrize("hours_away", [0, 1])
def test_closing_returns_the_rest_once(suite, hours_away):
    rain = funded_rain(suite, begin_time=suite.clock.now() + timedelta(hours=hours_away))
    won = grab(suite, rain).amount
    for closed in at_once(lambda _: suite.client.redpacket.close_packet(packet_id=rain.id).packet, range(4)):
        assert (closed.state, closed.returned_amount) == (pb.PACKET_STATE_CLOSED, 1000 - won)
    assert (grab(suite, rain).outcome, funds(suite, rain)) == (pb.OUTCOME_CLOSED, 1000 - won)


def test_a_rain_is_paid_for_once_and_then_only_its_display_can_change(suite):
    rain = new_rain(suite, funds=5000)
    assert put(suite, rain, validate_only=True).change == CHANGE_CREATED and funds(suite, rain) == 5000
    changes = Counter(each.change for each in at_once(lambda _: put(suite, rain), range(5)))
    assert (changes, funds(suite, rain)) == ({CHANGE_CREATED: 1, CHANGE_UNCHANGED: 4}, 4000)
    rain.title = "新年"
    assert put(suite, rain).change == CHANGE_UPDATED
    rain.total = 2000
    with invalid("rain.total"):
        put(suite, rain)
    assert suite.client.redpacket.get_rain(rain_id=rain.id).rain.total == 1000


def test_a_rain_that_cannot_be_paid_for_can_be_put_again_after_a_top_up(suite):
    rain = new_rain(suite, funds=999)
    with pytest.raises(InsufficientCredit):
        put(suite, rain)
    with pytest.raises(NotFound):
        grab(suite, rain)
    suite.client.credit.grant(company_id=rain.funder_company_id, amount=1)
    assert put(suite, rain).change == CHANGE_CREATED and grab(suite, rain).amount


def test_the_recovery_worker_opens_a_rain_whose_payment_got_no_answer(suite):
    rain = new_rain(suite)
    with suite.faults.losing_replies("Spend"), pytest.raises(Unavailable):
        put(suite, rain)
    assert suite.breaches() == []
    suite.clock.advance(minutes=2)
    eventually(lambda: suite.rows(fundings, rain_id=rain.id)[0].is_funded)
    assert grab(suite, rain).amount and funds(suite, rain) == 0


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("rain.id", {"id": "0" * 35}),
        ("rain.count", {"count": 10_000_001, "total": 10**9}),
        ("rain.total", {"max_share": 24}),
        ("rain.funder_company_id", {"funder_id": "ann"}),
        ("rain.end_time", {"end_time": {"seconds": 1}}),
        ("rain.begin_time", {"begin_time": {"seconds": 1}}),
    ],
)
def test_a_bad_rain_is_refused_by_its_field(suite, field, change):
    with invalid(field):
        funded_rain(suite, **change)


def test_the_audit_catches_a_second_win_and_a_missing_part(suite):
    rain = funded_rain(suite)
    grab_all(suite, rain, crowd(suite, 40))
    first, second = suite.rows(packets, rain_id=rain.id)
    [one, *_], [other, *_] = (suite.rows(grabs, packet_id=part.id) for part in (first, second))
    assert "one-per-rain" in suite.caught(grabs, other, user_id=one.user_id)
    assert "rains" in suite.caught(packets, first)

"""Credit that expires: which is spent first, what comes back, and what is never renewed or charged for."""

import asyncio
from collections import Counter
from datetime import UTC, timedelta
from unittest.mock import AsyncMock
from zoneinfo import ZoneInfo

import pytest

from tests.harness import at_once, invalid, packets
from tests.harness.activities import Fair
from tests.harness.operating import command, void
from tests.harness.statements import recording_statements
from tests.scenario.rebates import credit
from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.api.credit.v1.events_pb2 import CreditExpiring, EntryPosted
from windfall.cli.statement.build import build_statement
from windfall.credit.domain.ledger import Purpose
from windfall.credit.ledger.lot_reader import FIRST_READ
from windfall.credit.ledger.posting import TransferCommand, grant_credit
from windfall.credit.tables import accounts, entries, expired_lots, lots
from windfall.credit.units import rules
from windfall.errors import InsufficientCredit, RequestIdReused, unwrap
from windfall.store import Tx
from windfall.values import DAY, to_micros

IN_A_DAY = {"after": timedelta(days=1)}


@pytest.fixture(autouse=True)
def prompt_rules(monkeypatch):
    monkeypatch.setattr(rules, "MAX_AGE_SECONDS", 0.05)


class Wallet:
    """A new user. Times are in days from when it was made."""

    def __init__(self, suite, unit="points"):
        self.suite, self.api, self.id, self.unit = suite, suite.client.credit, suite.new(), unit
        self.start = suite.clock.now()

    def day(self, days):
        return self.start + timedelta(days=days)

    def grant(self, amount, days=None, **fields):
        time = None if days is None else self.day(days)
        return self.api.grant(user_id=self.id, unit=self.unit, amount=amount, expire_time=time, **fields)

    def spend(self, amount, request_id="S"):
        return self.api.spend(request_id=request_id, user_id=self.id, unit=self.unit, amount=amount)

    def refund(self, **fields):
        return self.api.refund(user_id=self.id, spend_request_id="S", **fields)

    def reach(self, days):
        self.suite.clock.jump_to(self.day(days))

    @property
    def account(self):
        return self.api.get_balance(user_id=self.id, unit=self.unit)

    @property
    def ledger(self):
        found = reversed(list(self.api.list_entries(user_id=self.id)))
        return [
            (pb.Operation.Name(each.operation).removeprefix("OPERATION_").lower(), each.amount)
            for each in found
        ]

    def dated(self, *users):
        """How much these users, or this one, have by day of expiry."""
        held = Counter()
        for lot in (each for user in users or [self.id] for each in self.suite.rows(lots, user_id=user)):
            held[round((lot.expires_at - to_micros(self.start)) / DAY)] += lot.amount
        return held


@pytest.fixture
def wallet(suite):
    return Wallet(suite)


def wallet_in(suite, **unit):
    return Wallet(suite, suite.client.credit.put_unit(unit={"id": suite.new("unit"), **unit}).unit.id)


@pytest.fixture
def emitted(monkeypatch):
    events, emit = [], Tx.emit
    monkeypatch.setattr(
        Tx, "emit", lambda tx, user, event: (events.append((user, event)), emit(tx, user, event))
    )
    return lambda user, kind: [event for owner, event in events if owner == user and isinstance(event, kind)]


@pytest.mark.core
def test_a_spend_uses_what_expires_soonest(wallet):
    wallet.grant(100, 9), wallet.grant(7), wallet.grant(100, 1)
    assert wallet.account.next_expiry == pb.ExpiringCredit(amount=100, expire_time=wallet.day(1))
    assert [each.amount for each in wallet.spend(150).expiring] == [100, 50]
    wallet.reach(2)
    assert (wallet.account.balance, wallet.ledger[-1]) == (57, ("spend", -150))
    assert wallet.account.next_expiry == pb.ExpiringCredit(amount=50, expire_time=wallet.day(9))


def test_it_is_gone_from_its_instant_with_no_worker_and_is_one_entry_and_one_event(
    suite, wallet, emitted, monkeypatch
):
    wallet.grant(100, 1), wallet.grant(7)
    with monkeypatch.context() as patch:
        patch.setattr("windfall.credit.ledger.expiring.sweep", AsyncMock(return_value=False))
        with suite.clock.stopped(wallet.day(1) - timedelta(microseconds=1)):
            assert wallet.account.balance == 107
            wallet.reach(1)
            assert (wallet.account.balance, wallet.account.HasField("next_expiry"), len(wallet.ledger)) == (
                7,
                False,
                2,
            )
            assert [each.balance for each in wallet.api.list_balances(user_id=wallet.id)] == [7]
            outcomes = at_once(lambda number: wallet.spend(8, str(number)), range(4))
    assert {(type(each), each.metadata["balance"]) for each in outcomes} == {(InsufficientCredit, "7")}
    assert wallet.ledger[2:] == [("expire", -100)]
    expiries = {
        each.entry.id
        for each in emitted(wallet.id, EntryPosted)
        if each.entry.operation == pb.OPERATION_EXPIRE
    }
    assert expiries == {next(wallet.api.list_entries(user_id=wallet.id)).id}


@pytest.mark.core
def test_the_worker_reminds_once_for_each_time_and_then_expires_it(suite, emitted):
    wallet = wallet_in(suite, remind_before=timedelta(days=3))
    wallet.grant(60, 10, campaign="a"), wallet.grant(40, 10, campaign="b"), wallet.grant(5, 20)
    wallet.reach(7.1)
    suite.work_until(
        lambda: sum(lot.due_at == lot.expires_at for lot in suite.rows(lots, user_id=wallet.id)) == 2
    )
    wallet.reach(10)
    suite.work_until(lambda: wallet.ledger[3:] == [("expire", -60), ("expire", -40)])
    reminder = CreditExpiring(user_id=wallet.id, unit=wallet.unit, amount=100, expire_time=wallet.day(10))
    assert emitted(wallet.id, CreditExpiring) == [reminder]


def test_a_time_must_be_to_come_but_a_late_retry_is_replayed(wallet):
    wallet.grant(5, 1, request_id="G")
    with pytest.raises(RequestIdReused):
        wallet.grant(5, 2, request_id="G")
    wallet.reach(1)
    assert wallet.grant(5, 1, request_id="G").replayed
    with invalid("expire_time"):
        wallet.grant(5, 1)


def test_a_refund_gives_back_the_times_that_were_taken_last_first(wallet):
    wallet.grant(30, 1), wallet.grant(30, 9), wallet.grant(40)
    wallet.spend(100)
    wallet.refund(amount=50)
    assert (wallet.dated(), wallet.account.balance) == ({9: 10}, 50)
    wallet.refund()
    assert wallet.dated() == {1: 30, 9: 30}


def test_what_has_expired_meanwhile_comes_back_and_expires_at_once(wallet):
    wallet.grant(100, 1), wallet.spend(100), wallet.reach(2)
    replies = [wallet.refund(request_id="R") for _ in range(2)]
    assert [(each.amount, each.balance) for each in replies] == [(100, 0)] * 2
    assert (wallet.account.balance, wallet.ledger[2:]) == (0, [("refund", 100), ("expire", -100)])


def test_a_grace_period_extends_only_what_had_expired(suite):
    wallet = wallet_in(suite, grace_period=timedelta(days=3))
    wallet.grant(60, 1), wallet.grant(40, 3), wallet.spend(100), wallet.reach(2)
    assert (wallet.refund().balance, wallet.dated()) == (100, {3: 40, 5: 60})
    wallet.spend(100, "again"), wallet.reach(6)
    assert wallet.api.refund(user_id=wallet.id, spend_request_id="again").balance == 40  # it is given once


def test_a_friends_share_gets_no_grace_period(suite, client):
    wallet, friend = wallet_in(suite, grace_period=timedelta(days=3)), suite.new()
    wallet.grant(10, 1)
    packet = client.redpacket.send(sender_id=wallet.id, unit=wallet.unit, total=10, count=1).packet
    packets.grab(suite, packet, friend)
    suite.wait_for_events()
    client.credit.spend(request_id="held", user_id=friend, unit=wallet.unit, amount=10)
    wallet.reach(2)
    assert client.credit.refund(user_id=friend, spend_request_id="held").balance == 0


def test_a_unit_gives_its_expiry_to_users_credit_that_has_none(suite, client):
    wallet = wallet_in(suite)
    wallet.grant(1)
    client.credit.put_unit(unit={"id": wallet.unit, "expiry": {"after": timedelta(days=30)}})
    wallet.grant(10), wallet.grant(10), wallet.grant(100, 2)
    client.credit.grant(company_id=wallet.id, unit=wallet.unit, amount=1000)
    rain = {"id": wallet.id, "funder_company_id": wallet.id, "unit": wallet.unit, "total": 1000, "count": 1}
    packets.grab(suite, client.redpacket.put_rain(rain=rain).rain, wallet.id)
    suite.wait_for_events()
    assert (wallet.dated(), wallet.account.balance) == ({2: 100, 30: 1020}, 1121)
    with invalid("unit"):
        client.redpacket.send(sender_id=wallet.id, unit=suite.new("unit"), total=1, count=1)


@pytest.mark.parametrize("is_rain", [False, True])
def test_a_packet_renews_nothing_for_its_sender_or_a_friend(suite, client, is_rain):
    wallet = wallet_in(suite, grace_period=timedelta(days=50))
    wallet.grant(35, 1), wallet.grant(35, 9), wallet.grant(30)
    client.credit.put_unit(unit={"id": wallet.unit, "expiry": {"after": timedelta(days=99)}})
    shares = {"unit": wallet.unit, "total": 100, "count": 6}
    if is_rain:
        packet = client.redpacket.put_rain(rain={"id": wallet.id, "funder_id": wallet.id, **shares}).rain
    else:
        packet = client.redpacket.send(sender_id=wallet.id, **shares).packet
    users = [wallet.id, *packets.crowd(suite, 3)]
    packets.grab_all(suite, packet, users)
    client.redpacket.close_packet(packet_id=packet.id)
    suite.wait_for_events()
    assert wallet.dated(*users) == {1: 35, 9: 35}
    assert sum(suite.balance(user, wallet.unit) for user in users) == 100


def test_a_share_that_is_grabbed_after_its_time_expires_at_once(suite, client):
    wallet, friend = wallet_in(suite, grace_period=timedelta(days=50)), suite.new()
    wallet.grant(10, 0.5)
    packet = client.redpacket.send(sender_id=wallet.id, unit=wallet.unit, total=10, count=2).packet
    wallet.reach(0.6)
    packets.grab(suite, packet, friend)
    client.redpacket.close_packet(packet_id=packet.id)
    suite.wait_for_events()
    assert (wallet.account.balance, suite.balance(friend, wallet.unit)) == (0, 0)


def earn(promotion, wallet, **terms):
    promotion.put(credit(100, wallet.unit, **terms))
    return promotion.report(wallet.id, request_id="O").rewards[0]


def reverse(promotion, wallet):
    [takeback] = promotion.client.rebate.reverse_behavior(user_id=wallet.id, report_request_id="O").takebacks
    return takeback.recovered, takeback.shortfall


@pytest.mark.parametrize(
    ("spent", "other", "expected"),
    [(0, 500, (0, 0)), (40, 500, (40, 0)), (40, 0, (0, 40)), (100, 70, (70, 30))],
)
def test_a_reversal_never_charges_for_what_has_expired(promotion, wallet, spent, other, expected):
    assert earn(promotion, wallet, expiry=IN_A_DAY).HasField("expire_time")
    spent and wallet.spend(spent), other and wallet.grant(other)
    wallet.reach(2)
    assert reverse(promotion, wallet) == expected
    assert (wallet.account.balance, wallet.account.shortfall) == (other - expected[0], expected[1])


@pytest.mark.parametrize("terms", [{"expiry": {"after": timedelta(days=5)}}, {}])
def test_a_reversal_takes_the_credit_that_it_granted_first(promotion, wallet, terms):
    earn(promotion, wallet, **terms)
    wallet.grant(30, 1), wallet.grant(20, 9)
    assert (reverse(promotion, wallet), wallet.dated()) == ((100, 0), {1: 30, 9: 20})


def test_credit_that_was_sent_to_oneself_or_extended_is_still_known_to_a_reversal(suite, client, promotion):
    wallet = wallet_in(suite, grace_period=timedelta(days=1))
    earn(promotion, wallet, expiry=IN_A_DAY)
    packet = client.redpacket.send(sender_id=wallet.id, unit=wallet.unit, total=100, count=1).packet
    packets.grab(suite, packet, wallet.id)
    suite.wait_for_events()
    wallet.spend(60), wallet.reach(2), wallet.refund(), wallet.reach(4), wallet.grant(500)
    assert reverse(promotion, wallet) == (0, 0)


def test_lots_that_share_a_time_come_back_from_a_rain_as_they_left(suite, client, promotion, wallet):
    earn(promotion, wallet, expiry={"expire_time": wallet.day(1)})
    wallet.grant(30, 1), wallet.grant(9)
    before = suite.rows(lots, user_id=wallet.id)
    rain = client.redpacket.put_rain(
        rain={"id": wallet.id, "funder_id": wallet.id, "total": 139, "count": 4}
    ).rain
    packets.grab(suite, rain, wallet.id)
    client.redpacket.close_packet(packet_id=rain.id)
    suite.wait_for_events()
    assert [lot[:-1] for lot in suite.rows(lots, user_id=wallet.id)] == [lot[:-1] for lot in before]


def test_grants_that_wait_for_a_slow_catalog_share_its_reads(suite, monkeypatch):
    monkeypatch.setattr(rules, "MAX_AGE_SECONDS", 0)
    cache, reads = rules.RulesCache(suite.app("credit")), []
    read = cache._read
    monkeypatch.setattr(cache, "_read", lambda: reads.append(1) or read())

    async def ask_together():
        await asyncio.gather(*(cache.current() for _ in range(10)))

    suite.run(ask_together())
    assert len(reads) <= 2


def test_credit_that_comes_back_expired_still_pays_the_shortfall_that_it_caused(promotion, wallet):
    earn(promotion, wallet, expiry=IN_A_DAY)
    wallet.grant(20, 1.5), wallet.spend(120)
    assert reverse(promotion, wallet) == (0, 100)
    wallet.reach(2)
    assert (wallet.refund().balance, wallet.account.shortfall) == (0, 0)
    assert wallet.ledger[-3:] == [("refund", 120), ("reclaim", -100), ("expire", -20)]


def test_a_prize_expires_by_its_terms_and_its_void_is_not_charged_for_that(suite, client):
    fair = Fair(suite)
    fair.only(credit={"min": 100, "expiry": {"end_of_month": 0, "timezone": "Asia/Shanghai"}})
    win = fair.win()
    user = win["user_id"]
    ends = client.credit.get_balance(user_id=user).next_expiry.expire_time.ToDatetime(
        ZoneInfo("Asia/Shanghai")
    )
    assert (ends.day, ends.hour, ends.minute) == (1, 0, 0) and "100 points will expire at" in command(
        suite, "user", user
    )
    client.credit.spend(user_id=user, amount=30)
    before = suite.clock.now()
    suite.clock.jump_to(ends)
    undone = void(suite, win).win.void
    assert (undone.expired, undone.recovered, undone.shortfall) == (70, 0, 30)

    month = f"{ends - timedelta(days=1):%Y-%m}"
    then, now = (build_statement(client, fair.id, None, end, "Asia/Shanghai") for end in (before, None))
    assert [(each.month, each.amount) for each in then.expiring] == [(month, 70)] and now.expiring == []
    assert [(each.money[0].paid, each.money[0].expired) for each in (then, now)] == [(100, 0), (100, 70)]
    assert "expired" in command(suite, "statement", "--campaign", fair.id)


def test_the_liability_falls_by_what_expires(suite, client):
    wallet = wallet_in(suite)
    wallet.grant(100, 1), wallet.grant(20, 70), wallet.grant(3)
    wallet.reach(2)
    suite.work_until(lambda: ("expire", -100) in wallet.ledger)
    statement = build_statement(client, "", wallet.start, None, "UTC")
    [held] = (each for each in statement.holdings if each.unit == wallet.unit)
    assert (held.added, held.taken, held.expired, held.held_by_users) == (123, 0, 100, 23)
    by_month = {each.month: each.amount for each in statement.expiring if each.unit == wallet.unit}
    assert by_month == {f"{wallet.day(70).astimezone(UTC):%Y-%m}": 20}


def test_a_small_spend_reads_few_of_many_lots_and_a_large_one_takes_them_in_order(suite, wallet):
    start, purpose = to_micros(wallet.start) + 40 * DAY, Purpose("request", "many", "")
    grants = [
        TransferCommand.of("tests", f"G{n}", wallet.id, "points", 2, purpose, start - n) for n in range(500)
    ]
    store = suite.app("credit").store
    list(map(unwrap, suite.run(store.write_all(grant_credit, grants))))
    with recording_statements(store) as statements:
        wallet.spend(3, "small")
    [read] = (each for each in statements if "ORDER BY expires_at" in each.text)
    assert FIRST_READ in (read.parameters.values() if isinstance(read.parameters, dict) else read.parameters)
    assert len(wallet.spend(900).expiring) == 100
    assert sorted(lot.expires_at - start for lot in suite.rows(lots, user_id=wallet.id)) == list(
        range(-48, 1)
    )
    assert wallet.refund().balance == 997 and len(suite.rows(lots, user_id=wallet.id)) == 499
    wallet.spend(997, "all")


def test_the_audit_catches_a_lot_or_an_expiry_that_is_changed(suite, promotion, wallet):
    earn(promotion, wallet, expiry=IN_A_DAY)
    wallet.grant(50, 9), wallet.reach(2), wallet.spend(10), wallet.refund()
    [lot], [account] = suite.rows(lots, user_id=wallet.id), suite.rows(accounts, user_id=wallet.id)
    expiry, refund = (
        suite.rows(entries, user_id=wallet.id, operation=each)[0] for each in ("expire", "refund")
    )
    assert suite.caught(lots, lot, expires_at=lot.expires_at + DAY) == {"lots"}
    assert suite.caught(accounts, account, next_expiry=lot.expires_at + 1) == {"expiries"}
    assert suite.caught(entries, expiry, created_at=to_micros(wallet.start)) == {"expiries"}
    assert suite.caught(expired_lots, suite.rows(expired_lots, user_id=wallet.id)[0], amount=1) == {
        "expiries"
    }
    assert suite.caught(entries, refund, portions=None) == {"lots", "refunds"}

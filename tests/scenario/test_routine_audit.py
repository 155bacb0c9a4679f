"""The routine audit goes on from a checkpoint. It finds faults in new records, and raises no false alarm."""

import json
import sqlite3
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import pytest

from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, eventually
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.lottery import PRICE, Tombola
from tests.harness.packets import crowd, grab, grab_all, send
from tests.harness.shop import Stall
from tests.scenario.rebates import Promotion, credit
from windfall.activity.tables import (
    activities,
    draw_orders,
    purchases,
    quotas,
    refunds,
    reservations,
    sku_orders,
    stock,
)
from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.audit.checkpoint import Checkpoint
from windfall.award.tables import codes, frozen_users, grants, restocks, voids, wins
from windfall.cli.maintenance.audit import run_audit
from windfall.credit.tables import accounts, entries, expired_lots, lots, shortfalls, waivers
from windfall.errors import PermissionDenied, Unavailable, WindfallError
from windfall.rebate.tables import rebate_users, rewards, takebacks, task_progress
from windfall.redpacket.tables import grabs, packets, send_records
from windfall.runtime.routine_audit import audit_from
from windfall.settings import CannotStart, Settings
from windfall.store.schema import operator_log
from windfall.strategy.tables import outcomes
from windfall.values import HOUR


class Routine:
    def __init__(self, suite, folder):
        self.suite, self.path = suite, folder / "checkpoint"

    def run(self):
        """Gives the report, and whether the full audit had to make it."""
        self.suite.wait_for_events()
        mismatches = []
        report = audit_from(self.path, self.suite.auditor, 60, on_mismatch=lambda: mismatches.append(1))
        return report, bool(mismatches)

    def proves(self):
        report, was_full = self.run()
        assert report.is_proven and not was_full
        return report

    def moves_on(self):
        """Every record so far becomes an old one."""
        self.suite.wait_for_events()
        self.suite.clock.advance(minutes=2)
        return self.proves()

    def catches(self, table, row, **changes):
        with self.suite.corrupted(table, row, **changes):
            report, _ = self.run()
        return {each.check.name for each in report.breaches}


@pytest.fixture
def routine(suite, tmp_path):
    return Routine(suite, tmp_path)


def test_it_follows_tasks_make_ups_and_rewarded_wins(suite, routine):
    user, shop = suite.user_with(10), Promotion(suite)
    shop.put({"award_id": shop.id}, credit(9), task={"period": "PERIOD_EVER", "total": 10})
    shop.put(credit(1), id=f"{shop.id}-daily", make_up={"price": 5, "limit": 2})
    shop.report(user, request_id="first", amount=5), shop.report(user, amount=5), shop.make_up(user)
    routine.moves_on()
    for change in (
        lambda: shop.reverse(user, "first"),
        lambda: shop.report(user, amount=7),
        lambda: shop.make_up(user, 3),
    ):
        routine.moves_on()
        change()
        routine.proves()
    assert routine.catches(task_progress, *suite.rows(task_progress, user_id=user), total=99) == {"tasks"}


def test_changes_to_old_records_raise_no_false_alarm(suite, client, routine):
    user, fair, shop = suite.user_with(100), Fair(suite, draws=9, price=5, stock=9), Promotion(suite)
    client.credit.put_budget(budget=Budget(campaign=fair.id, total=10_000))
    fair.put(free_per_day=1, daily_limit=3, draw_cap=50)
    shop.put(credit(200), shop.draw, caps=[{"period": "PERIOD_EVER", "times": 1}], restore_caps=True)
    fair.exchange(user), fair.grant(user, request_id="gift"), fair.draw(user, 2)
    fair.only_lamps(stock=5)
    lamp, cheated = fair.win(), fair.win()
    voucher = fair.only(code={})
    fair.win()
    shop.report(user, request_id="order")
    suite.wait_for_events()
    client.credit.spend(request_id="all", user_id=user, amount=suite.balance(user))
    packet = send(suite, 100, 4)
    company = suite.new()
    client.credit.grant(company_id=company, amount=90)
    rain = client.redpacket.put_rain(rain=Rain(id=company, funder_company_id=company, total=90, count=9)).rain
    grab(suite, packet), grab(suite, rain)
    cheat, why = cheated["user_id"], {"reason": "a bot"}
    client.credit.grant(user_id=cheat, amount=10)
    bought = {"user_id": cheat, "order_id": fair.exchange(cheat).order_id}
    gift = client.award.grant_award(user_id=cheat, award_id=fair.points, amount=50, **why).win
    client.credit.freeze_users(user_ids=[lamp["user_id"]], **why)
    suite.wait_for_events()
    client.credit.spend(request_id="most", user_id=cheat, amount=40)
    assert routine.moves_on().since is None

    for change in (
        lambda: (
            fair.draw(user),
            grab(suite, packet),
            grab_all(suite, rain, crowd(suite, 3)),
            client.credit.freeze_users(user_ids=[cheat], **why),
            client.award.void_win(**cheated, **why),
            client.credit.refund(user_id=cheat, spend_request_id="most", amount=4),
        ),
        lambda: (
            client.activity.revoke_draws(user_id=user, grant_request_id="gift"),
            client.award.compensate_win(**lamp, amount=7),
            client.award.add_codes(award_id=voucher, codes=["a", "b", "c"]),
            suite.work_until(lambda: suite.rows(wins, award_id=voucher, state="delivered")),
            client.rebate.reverse_behavior(user_id=user, report_request_id="order"),
            client.award.void_win(**cheated, restock=True, **why),
            client.award.void_win(user_id=cheat, draw_id=gift.draw_id, **why),  # with a shortfall
            client.credit.unfreeze_users(user_ids=[cheat, lamp["user_id"]], **why),
        ),
        lambda: (
            client.credit.refund(user_id=user, spend_request_id="all"),
            shop.report(user),  # under the cap that the reversal restored
            client.award.withdraw_codes(award_id=voucher, codes=["c"]),
            client.award.void_win(**lamp, restock=True, **why),  # which was compensated
            client.credit.refund(user_id=cheat, spend_request_id="most"),
            client.activity.refund_exchange(**bought, **why),
            client.credit.freeze_users(user_ids=[cheat], **why),
        ),
        lambda: (
            client.award.add_codes(award_id=voucher, codes=["c"], restore_withdrawn=True),
            suite.clock.advance(days=31),
            suite.work_until(lambda: suite.rows(packets, id=packet.id, state="expired")),
            fair.exchange(user),
            fair.draw(user, 3),
            client.award.grant_award(user_id=user, award_id=fair.points, **why),
            client.credit.claw_back(user_id=user, amount=1, **why),
            client.credit.erase_user(user_id=cheat, **why),
            client.activity.end_campaign(campaign=fair.id, refund_draws=True, **why),
        ),
    ):
        change()
        routine.proves()
        assert routine.moves_on().since


def test_changes_to_old_lotteries_raise_no_false_alarm(suite, routine):
    drawn, cancelled = (Tombola(suite, **PRICE, max_tickets=2) for _ in "ab")
    buyer, (guest, *_) = suite.user_with(40), drawn.invite(5)
    drawn.enter(buyer), cancelled.enter(buyer)
    for change in (
        lambda: (drawn.enter(buyer), drawn.give({guest: 0}), cancelled.cancel()),
        lambda: drawn.draw("second"),
        lambda: (drawn.replace(drawn.winners()[0].user_id), drawn.draw()),
    ):
        routine.moves_on()
        change()
        routine.proves()


def test_changes_to_old_lots_and_redemptions_raise_no_false_alarm(suite, client, routine):
    saver, shop, why = suite.new(), Promotion(suite), {"reason": "asked"}
    stall, vouchers = Stall(suite, stock=9, purchase_limit=3, daily_limit=3), Stall(suite, {"code": {}})
    soon, later = (suite.clock.now() + timedelta(hours=hours) for hours in (1, 2))
    client.award.add_codes(award_id=vouchers.id, codes=["a", "b"])
    shop.put(credit(100, expiry={"expire_time": later}))
    shop.report(saver, request_id="first"), shop.report(saver, request_id="second")
    client.credit.grant(user_id=saver, amount=50, expire_time=soon)
    order, win = stall.bought(quantity=2)
    buyer, orders = order["user_id"], []

    def reach(moment):
        suite.clock.jump_to(moment)
        suite.work_until(lambda: not suite.rows(lots, user_id=saver))

    routine.moves_on()
    for change, lots_left in (
        (
            lambda: (
                orders.append(stall.redeem(saver).order_id),  # which empties the sooner lot
                client.award.void_win(**win, restock=True, **why),
                vouchers.redeem(buyer),
            ),
            1,
        ),
        (lambda: (reach(later), client.award.cancel_redemption(**order, **why)), 0),
        (
            lambda: (
                client.rebate.reverse_behavior(user_id=saver, report_request_id="first"),  # with no entry
                stall.redeem(buyer),
            ),
            0,
        ),
        (
            lambda: (
                client.award.cancel_redemption(
                    user_id=saver, order_id=orders[0], **why
                ),  # it expires at once
                client.rebate.reverse_behavior(user_id=saver, report_request_id="second"),
            ),
            0,
        ),
    ):
        change()
        assert len(suite.rows(lots, user_id=saver)) == lots_left
        suite.user_with(1)  # a checkpoint never passes the newest record
        assert routine.moves_on().since
    assert [each.amount for each in suite.rows(waivers, user_id=saver)] == [100, 100]
    assert suite.balance(saver) == 0 and suite.breaches() == []


def test_an_order_that_was_unfinished_at_the_checkpoint_is_read_again(suite, routine):
    fair = Fair(suite)
    fair.only_limited()
    user = fair.player()
    with suite.faults.failing("BatchRoll"):
        with pytest.raises(WindfallError):
            fair.draw(user)
        suite.user_with(1)
        routine.moves_on()
    suite.clock.advance(minutes=2)
    suite.work_until(lambda: suite.rows(draw_orders, user_id=user, state="finished"))
    routine.proves()


def test_remedies_that_were_unfinished_at_the_checkpoint_are_read_again(suite, client, routine):
    fair, why, refusal = Fair(suite, price=5), {"reason": "a bot"}, PermissionDenied(why="no")
    fair.only_limited()
    win, buyer = fair.win(), suite.user_with(5)
    remedies = (
        partial(client.award.void_win, **win, request_id="void", restock=True),
        partial(client.activity.refund_exchange, user_id=buyer, order_id=fair.exchange(buyer).order_id),
        partial(client.credit.freeze_users, request_id="freeze", user_ids=[buyer]),
    )
    with ExitStack() as faults:
        for rpc in ("Reclaim", "ReturnStock", "Refund", "ApplyFreezes"):
            faults.enter_context(suite.faults.refusing(rpc, refusal))
        for remedy in remedies:
            with pytest.raises(Unavailable):
                remedy(**why)
        suite.clock.advance(minutes=2)
        suite.user_with(1)  # a checkpoint never passes the newest record
        routine.proves()
    for remedy in remedies:
        remedy(**why)
    routine.proves()


@pytest.fixture(scope="module")
def news(suite, tmp_path_factory):
    """A user who has old records of every kind, and new ones. The checkpoint is between them."""
    routine, client = Routine(suite, tmp_path_factory.mktemp("routine")), suite.client
    user, fair, shop = suite.user_with(100), Fair(suite, price=5, stock=9), Promotion(suite)
    suite.clock.jump_to(suite.clock.next("04:00"))
    fair.put(daily_limit=2, draw_cap=2)
    shop.put(credit(200))
    award_id = fair.only(code={})
    fair.odds({"award_id": award_id, "rate": "100%", "stock": 5})
    client.award.add_codes(award_id=award_id, codes=["old", "new"])
    shelf, cheat, why = Fair(suite, price=5), suite.user_with(5), {"reason": "a bot"}
    shelf.only_limited()
    shelf.grant(cheat)
    [won], bought = shelf.draw(cheat).results, shelf.exchange(cheat)
    saver, bonus = suite.new(), Promotion(suite)
    bonus.put(credit(100, expiry={"expire_time": suite.clock.now() + timedelta(seconds=90)}))
    bonus.report(saver, request_id="reversed"), bonus.report(saver)
    for age in ("old", "new"):
        if age == "new":
            routine.moves_on()
        fair.exchange(user, request_id=age), fair.draw(user, request_id=age)
        shop.report(user, request_id=age)
        packet = client.redpacket.send(request_id=age, sender_id=user, total=10, count=2).packet
        grab(suite, packet, user)
        suite.wait_for_events()
    client.credit.spend(request_id="all", user_id=user, amount=suite.balance(user))
    client.rebate.reverse_behavior(user_id=user, report_request_id="new")
    client.award.void_win(user_id=cheat, draw_id=won.draw_id, restock=True, **why)
    client.award.grant_award(user_id=cheat, award_id=shelf.points, amount=1, **why)
    client.activity.refund_exchange(user_id=cheat, order_id=bought.order_id, **why)
    client.credit.grant(user_id=saver, amount=5, expire_time=suite.clock.now() + timedelta(days=30))
    client.rebate.reverse_behavior(user_id=saver, report_request_id="reversed")
    redeemed, redeemed_win = Stall(suite, stock=9).bought()
    client.award.cancel_redemption(**redeemed, **why)
    client.credit.freeze_users(user_ids=[cheat], **why)
    eventually(lambda: len(suite.rows(wins, user_id=user, state="delivered")) == 2)
    [exchange], [draw] = (suite.rows(t, user_id=user, request_id="new") for t in (sku_orders, draw_orders))
    [takeback] = suite.rows(takebacks, user_id=user)
    found_by = {
        entries: {"user_id": user, "source_kind": "grab", "source_id": packet.id},
        draw_orders: {"id": draw.id},
        sku_orders: {"id": exchange.id},
        reservations: {"order_id": exchange.id},
        stock: {"sku_id": fair.sku},
        wins: {"draw_id": draw.draw_id(0)},
        outcomes: {"draw_id": draw.draw_id(0)},
        codes: {"draw_id": draw.draw_id(0)},
        rewards: {"order_id": takeback.order_id},
        packets: {"id": packet.id},
        grabs: {"packet_id": packet.id},
        send_records: {"packet_id": packet.id},
        **{table: {"user_id": cheat} for table in (voids, restocks, grants, refunds)},
        **{table: {"user_id": saver} for table in (lots, expired_lots, waivers)},
        frozen_users.table: {"id": cheat},
        operator_log: {"user_id": cheat, "action": "freeze user"},
    }

    def row_of(table):
        [row] = suite.rows(table, **found_by.get(table, {"user_id": user}))
        return row

    return SimpleNamespace(
        routine=routine, row_of=row_of, fair=fair, user=user, buyer=redeemed_win["user_id"]
    )


# With no changes, the row is deleted.
@pytest.mark.parametrize(
    ("table", "changes", "check"),
    [
        (entries, {"amount": 99}, "balances"),
        (entries, {}, "ledger"),
        (accounts, {"balance": 1}, "balances"),
        (accounts, {"lifetime_total": 1}, "lifetime-totals"),
        (shortfalls, {"unpaid": 1}, "shortfalls"),
        (lots, {"amount": 4}, "lots"),
        (lots, {}, "lots"),
        (expired_lots, {"amount": 1}, "expiries"),
        (waivers, {"amount": 1}, "expiries"),
        (draw_orders, {"first_number": 1}, "draw-numbers"),
        (draw_orders, {}, "wins"),
        (quotas, {"granted": 9}, "quota"),
        (quotas, {"day_lasting_used": 1}, "quota"),
        (sku_orders, {"price": 4}, "ledger"),
        (purchases, {"bought": 1}, "purchases"),
        (reservations, {"state": "released"}, "skus-issued"),
        (stock, {"taken": 1}, "sku-stock"),
        (wins, {}, "wins"),
        (outcomes, {}, "prize-stock"),
        (codes, {"draw_id": ""}, "codes"),
        (rewards, {"amount": 300}, "ledger"),
        (takebacks, {"due": 1}, "reversals"),
        (rebate_users, {"orders": 1}, "rebate-orders"),
        (packets, {"grabbed_count": 0}, "packet-summaries"),
        (grabs, {}, "packet-funds"),
        (send_records, {}, "packet-receipts"),
        (voids, {"due": 999}, "voids"),
        (restocks, {}, "restocks"),
        (grants, {"amount": 2}, "wins"),
        (refunds, {"amount": 4}, "exchanges"),
        (frozen_users.table, {"changes": 2}, "freezes"),
        (operator_log, {"actor": "someone else"}, "operator-log"),
    ],
    ids=str,
)
def test_a_fault_in_a_new_record_is_found(news, table, changes, check):
    assert check in news.routine.catches(table, news.row_of(table), **changes)


@pytest.mark.parametrize(("table", "check"), [(wins, "wins"), (refunds, "restocks")], ids=str)
def test_the_loss_of_a_new_redemptions_record_is_found(suite, news, table, check):
    [row] = suite.rows(table, user_id=news.buyer)
    assert check in news.routine.catches(table, row)


@pytest.mark.parametrize(("limit", "check"), [("daily_limit", "daily-limits"), ("draw_cap", "draw-caps")])
def test_a_limit_that_only_old_and_new_draws_together_pass_is_found(suite, news, limit, check):
    [definition] = suite.rows(activities.table, id=news.fair.id)
    lower = Activity.FromString(definition.body)
    setattr(lower, limit, 1)
    assert news.routine.catches(activities.table, definition, body=lower.SerializeToString()) == {check}


def test_a_fault_in_an_old_record_is_left_to_the_full_audit(suite, news):
    news.routine.proves()
    [old] = suite.rows(sku_orders, user_id=news.user, request_id="old")
    with suite.corrupted(sku_orders, old, price=4):
        news.routine.proves()
        assert suite.breaches()


def test_a_change_without_a_stamp_costs_one_full_audit(suite, client, routine):
    fair, user = Fair(suite, draws=2), suite.new()
    fair.grant(user, request_id="gift")
    suite.user_with(1)
    routine.moves_on()
    client.activity.revoke_draws(user_id=user, grant_request_id="gift")
    [revoked] = suite.rows(sku_orders, user_id=user)
    with suite.corrupted(sku_orders, revoked, revoked_at=0):  # as release 0.1.0 leaves it
        fair.grant(user)
        report, was_full = routine.run()
        assert report.is_proven and was_full and report.since is None
        assert routine.proves().since


def test_an_interrupted_run_leaves_the_checkpoint_as_it_was(suite, routine, monkeypatch):
    routine.moves_on()
    suite.user_with(5)
    before = routine.path.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(suite.auditor, "_unfinished", interrupt)
        routine.run()
    assert routine.path.read_bytes() == before
    routine.proves()


def interrupt(*_):
    raise KeyboardInterrupt


def test_a_fast_clock_does_not_take_the_checkpoint_past_future_records(suite, routine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(suite.auditor, "clock", lambda: suite.clock() + HOUR)
        routine.proves()
    [entry] = suite.rows(entries, user_id=suite.user_with(5))
    assert "balances" in routine.catches(entries, entry, amount=6)


def test_a_file_that_is_not_a_free_checkpoint_is_refused_and_left_alone(tmp_path):
    (tmp_path / "text").write_text("Dear diary, " * 50)
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE facts (precious)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    problems = {
        "text": "not a database",
        "other": "another database",
        "no/folder": "writable",
        "busy": "using",
    }
    with closing(Checkpoint(tmp_path / "busy", "suite")):
        for name, problem in problems.items():
            with pytest.raises(CannotStart, match=problem):
                Checkpoint(tmp_path / name, "suite")
    assert before == {path: path.read_bytes() for path in before}


def test_a_checkpoint_of_another_release_or_layout_starts_over(tmp_path):
    for described, since in (("one", None), ("one", 7), ("another", None)):
        with closing(Checkpoint(tmp_path / "checkpoint", described)) as checkpoint:
            assert checkpoint.since == since
            checkpoint.save(7)


def test_the_command_is_a_full_audit_unless_it_is_given_a_checkpoint(tmp_path):
    with Suite(Settings(data=tmp_path, **TEST_SETTINGS)) as suite:
        suite.user_with(5)
        full = "audit", "--data", tmp_path
        routine = *full, "--checkpoint", tmp_path / "checkpoint"
        assert json.loads(windfall(*routine, "--json"))["since"] is None
        assert "Read the records since" in windfall(*routine)
        assert json.loads(windfall(*full, "--json"))["since"] is None
        [entry] = suite.rows(entries, user_id=suite.user_with(5))
        with suite.corrupted(entries, entry, amount=6):
            said = windfall(*routine, exits=1)
        assert "the full audit follows" in said and f"entries('{entry.user_id}'" in said


def test_an_audit_that_runs_out_of_room_says_so_and_reports_no_breach(suite, routine, monkeypatch):
    def with_little_room(path, **options):
        db = connect(path, **options)
        db.execute("PRAGMA max_page_count = 2")
        return db

    grab_all(suite, send(suite, 100, 100), crowd(suite, 100))
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", with_little_room)
    for checkpoint in (None, routine.path):
        with pytest.raises(CannotStart, match=r"disk is full.*TMPDIR"):
            run_audit(suite.auditor, 60, 300, checkpoint)

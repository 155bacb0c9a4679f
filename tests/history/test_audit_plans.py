"""The routine audit's reads: their plans, the work that they take, and what they see amid traffic."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from driver.regulars import Regulars
from tests.harness.activities import Fair
from tests.harness.losses import intercepted
from tests.harness.shop import Stall
from tests.history.test_plans import examine
from windfall.runtime.routine_audit import audit_from
from windfall.store.schema import DeadLetter, dead_letters

pytestmark = pytest.mark.extra

USERS = 30


def test_a_routine_audit_after_ten_times_the_history_has_no_scan_and_little_more_work(past, tmp_path):
    regulars, stall = Regulars(past.client, USERS), Stall(past, {"nothing": {}}, stock=99, daily_limit=9)

    def play(rounds):
        regulars.play(rounds)
        for buyer in (past.new() for _ in range(rounds)):
            past.client.credit.grant(
                user_id=buyer, amount=70, expire_time=past.clock.now() + timedelta(days=30)
            )
            stall.redeem(buyer)
        past.wait_for_events()
        past.clock.stand_at(past.clock.now() + timedelta(minutes=2))

    def audit():
        reports.append(audit_from(tmp_path / "checkpoint", past.auditor, 60))

    reports, results = [], []
    for with_regulars, with_strangers in ((1, 1), (8, 9)):
        regulars.play(with_strangers, with_strangers=True)
        play(with_regulars)
        audit()
        play(1)
        results.append(examine(past, audit))
    (_, short_work), (scans, long_work) = results
    full_scans, full_work = examine(past, lambda: past.auditor.audit(60))
    if not past.settings.data:  # MySQL rightly prefers a scan to an index while a table has a handful of rows
        tables = [table for service in past.services for table in service.schema.tables]
        tiny = {table.name for table in tables if len(past.rows(table)) < USERS}
        scans = [each for each in scans if {re.sub(r"(_\d{3})?(_by_\d)?$", "", n) for n in each[0]} - tiny]

    assert all(report.is_proven for report in reports) and all(report.since for report in reports[1:])
    assert scans == [] and long_work <= 1.5 * short_work
    assert full_scans and full_work > 5 * long_work


def test_traffic_during_a_routine_audit_raises_no_false_alarm(past, tmp_path):
    regulars = Regulars(past.client, USERS)

    def play():
        for _ in range(12):
            regulars.play(1)
            past.clock.stand_at(past.clock.now() + timedelta(seconds=15))

    reports = []
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(play)
        while not playing.done() or len(reports) < 2:
            reports.append(audit_from(tmp_path / "checkpoint", past.auditor, 60, on_mismatch=pytest.fail))
    playing.result()
    assert all(report.is_proven for report in reports) and reports[-1].since


def test_a_write_off_stays_explained_once_the_checkpoint_has_passed_it(past, tmp_path):
    def discard(tx, envelopes):
        letters = (DeadLetter(e.id, e.SerializeToString(), "", tx.now, "discarded") for e in envelopes)
        return [tx.add(dead_letters, letter) for letter in letters]

    fair = Fair(past)
    user = fair.player()
    with intercepted(past, lost_to=["award"]) as lost:
        fair.draw(user)
    past.run(past.app("award").store.catalog.write(discard, *lost.values()))
    for _ in range(2):
        past.clock.stand_at(past.clock.now() + timedelta(minutes=2))
        report = audit_from(tmp_path / "checkpoint", past.auditor, 60, on_mismatch=pytest.fail)
        assert report.is_proven and len(report.write_offs) == 1
    assert "wins" not in {check.name for check in report.checked}

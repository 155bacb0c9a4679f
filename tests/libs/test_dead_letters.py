"""Dead letters, and what the audit makes of them and of a suite that is at work."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import Suite, at_once, invalid
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.packets import grab, send
from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.credit import events
from windfall.credit.tables import entries
from windfall.errors import NotFound, ReplayFailed, Unavailable
from windfall.store.schema import outbox


@pytest.fixture(scope="module")
def suite(fresh):
    with Suite(fresh()) as suite:
        yield suite


@pytest.fixture
def poisoned(suite, monkeypatch):
    """A bug in credit's consumer has kept one winner from being paid. `monkeypatch.undo()` mends it."""
    victim, neighbour, sound = suite.new(), suite.new(), events._grant_command
    monkeypatch.setattr(
        events, "_grant_command", lambda *given: 1 / 0 if given[2].account == victim else sound(*given)
    )
    packet = send(suite, 10, 2, split="SPLIT_EQUAL")
    grab(suite, packet, victim), grab(suite, packet, neighbour)
    suite.wait_for_events()
    assert (suite.balance(victim), suite.balance(neighbour)) == (0, 5)
    [letter] = suite.client.admin.list_dead_letters(service="credit", state=pb.DEAD_LETTER_STATE_WAITING)
    return victim, letter


def command(suite, *arguments, **outcome):
    return windfall(
        "dead-letters", *arguments, "--target", suite.target, env={"LOGNAME": "oncall"}, **outcome
    )


def test_it_is_stuck_until_it_is_replayed_and_then_pays_once(suite, poisoned, monkeypatch):
    victim, letter = poisoned
    named, api = {"service": "credit", "dead_letter_id": letter.id}, suite.client.admin
    report = suite.auditor.audit(60)
    assert not report.breaches and [victim in note.why for note in report.stuck] == [True]
    assert "ZeroDivisionError" in command(suite, "list")
    assert json.loads(command(suite, "show", "credit", letter.id))["event"]["amount"] == "5"
    with pytest.raises(ReplayFailed):
        api.replay_dead_letter(**named, reason="too soon")
    monkeypatch.undo()
    with invalid("reason"):
        api.replay_dead_letter(**named)
    assert "replayed, by oncall: mended" in command(
        suite, "replay", "credit", letter.id, "--reason", "mended"
    )
    again = at_once(lambda _: api.replay_dead_letter(**named, reason="again"), range(3))
    assert [each.dead_letter.reason for each in again] == ["mended"] * 3
    assert api.discard_dead_letter(**named, reason="late").dead_letter.reason == "mended"
    assert suite.balance(victim) == 5 and suite.auditor.audit(60).is_proven
    with pytest.raises(NotFound):
        api.get_dead_letter(service="award", dead_letter_id=letter.id)


def test_a_discarded_one_is_a_write_off_and_stays_so_if_its_event_comes_again(suite, poisoned, monkeypatch):
    victim, letter = poisoned
    said = command(suite, "discard", "credit", letter.id, "--reason", "paid by hand", "--json")
    assert json.loads(said)["state"] == "DEAD_LETTER_STATE_DISCARDED"
    monkeypatch.undo()
    suite.run(suite.nodes[0].consumers["credit"].deliver([letter.envelope]))
    assert suite.balance(victim) == 0
    report = suite.auditor.audit(60)
    [write_off] = report.write_offs
    assert (
        report.is_proven and "oncall discarded it: paid by hand" in write_off.why and victim in write_off.why
    )
    assert "none" in command(suite, "list") and letter.id in command(suite, "list", "--all")


def test_a_replay_in_the_middle_of_an_audit_is_no_breach(suite, poisoned, monkeypatch):
    (victim, letter), count, passes = poisoned, suite.auditor._collect_facts, []
    monkeypatch.undo()

    def count_and_then_replay(*arguments):
        passes.append(count(*arguments))
        if passes[1:]:
            suite.client.admin.replay_dead_letter(service="credit", dead_letter_id=letter.id, reason="mended")

    monkeypatch.setattr(suite.auditor, "_collect_facts", count_and_then_replay)
    assert suite.auditor.audit(60).breaches == [] and suite.balance(victim) == 5


def test_a_stalled_consumer_excuses_only_its_own_effects(suite, monkeypatch):
    consumer = suite.nodes[0].consumers["award"]

    async def away(envelopes):
        if consumer.apply is away:
            raise Unavailable
        await consumer.apply(envelopes)

    fair, winner = Fair(suite), suite.new()
    grab(suite, send(suite, 5, 1), winner), suite.wait_for_events()
    [entry] = suite.rows(entries, user_id=winner)
    with suite.corrupted(entries, entry):
        monkeypatch.setattr(consumer, "apply", away)
        fair.draw(fair.player())
        report = suite.auditor.audit(3)
        monkeypatch.undo()
    assert [each.check.name for each in report.in_flight] == ["wins"]
    assert "ledger" in {each.check.name for each in report.breaches}
    suite.wait_for_events()


def test_an_unfinished_order_is_stuck_after_the_stated_age(suite):
    fair = Fair(suite)
    fair.only_limited()
    user = fair.player()
    with suite.faults.failing("BatchRoll"):
        at_once(lambda _: fair.draw(user, request_id="k"), [0])
        assert suite.auditor.audit(60).is_proven
        assert [note.why for note in suite.auditor.audit(60, stuck_seconds=0).stuck] == ["it is unfinished"]
    fair.draw(user, request_id="k")


@pytest.mark.extra
def test_live_traffic_raises_no_false_alarm_and_leaves_no_outbox_row(suite):
    fair, done = Fair(suite, price=1, stock=10_000), threading.Event()
    fair.odds(
        {"award_id": fair.lamp, "rate": "30%", "stock": 10_000}, {"award_id": fair.points, "rate": "rest"}
    )

    def play():
        while not done.is_set():
            user = suite.user_with(1)
            fair.exchange(user), fair.draw(user), at_once(fair.exchange, [suite.new()])
            grab(suite, packet := send(suite, 9, 3))
            suite.client.redpacket.close_packet(packet_id=packet.id)

    with ThreadPoolExecutor(4) as threads:
        players = [threads.submit(play) for _ in range(4)]
        try:
            reports = [suite.auditor.audit(60) for _ in range(5)]
        finally:
            done.set()
        [player.result() for player in players]
    assert [report.is_proven for report in reports] == [True] * 5
    assert sum(reports[-1].checked.values()) > sum(reports[0].checked.values())
    suite.wait_for_events(), suite.wait_for_events()
    databases = [database for store in suite.auditor.stores.values() for database in store.databases]
    assert not any(database.read_blocking(lambda view: view.count(outbox)) for database in databases)

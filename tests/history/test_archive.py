"""`windfall archive` shrinks a finished campaign. The books stay true, and nothing old pays again."""

import asyncio
import itertools
import json
from datetime import UTC, datetime, timedelta

import pytest

from driver.history import summarize
from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.losses import intercepted, outcomes, repair
from tests.harness.packets import grab, send
from windfall.activity.draws.messages import draw_finished_events, results_of
from windfall.activity.tables import draw_orders
from windfall.award import events as award_events
from windfall.award.tables import archives, win_blocks, wins
from windfall.award.wins import archive as archiving
from windfall.award.wins.messages import credit_awarded_event
from windfall.award.wins.packed import pack_wins, unpack_wins
from windfall.cli.maintenance.reindex import rebuild
from windfall.cli.statement.build import build_statement
from windfall.errors import NotFound, ReplayFailed, WindfallError
from windfall.runtime.routine_audit import audit_from
from windfall.store import Operator
from windfall.store.archives import MIN_AGE, Archive

pytestmark = pytest.mark.extra


class Finished(Fair):
    """Ten days ago, each user won points, nothing and a lamp. Yesterday, the first won points again."""

    def __init__(self, suite, env):
        self.env, today = env, datetime.now(UTC)
        self.began = today - timedelta(days=10)
        suite.clock.stand_at(self.began)
        super().__init__(suite, draws=4)
        self.users = [self.player() for _ in range(6)]
        for award_id in (self.points, self.thanks, self.lamp):
            self.odds({"award_id": award_id, "rate": "100%"})
            for user in self.users:
                self.draw(user, request_id=award_id)
                suite.clock.stand_at(suite.clock.now() + timedelta(seconds=7))
        grab(suite, send(suite, 5, 1, campaign=self.id), self.users[0])
        self.bystander = Fair(suite).win()
        suite.clock.stand_at(today - timedelta(days=1))
        self.odds({"award_id": self.points, "rate": "100%"})
        self.draw(self.users[0])
        suite.wait_for_events()
        suite.clock.stand_at(today)
        self.put(state="ACTIVITY_STATE_CLOSED")

    def archive(self, exits=0):
        data = ["--data", self.suite.settings.data] if self.suite.settings.data else []
        said = windfall("archive", self.id, "--json", *data, env=self.env, exits=exits)
        return said if exits else (json.loads(said)["wins"], json.loads(said)["records"])

    def books(self):
        """The balances, the whole statement, and that of a period which begins and ends amid the draws."""
        client, (begins, ends) = self.suite.client, (self.began + timedelta(seconds=n) for n in (10, 75))
        statements = [
            build_statement(client, self.id, *each, "UTC") for each in ((None, None), (begins, ends))
        ]
        return [self.suite.balance(user) for user in self.users], statements

    def left(self):
        """Its wins that have rows, and its records in search."""
        found = list(self.suite.client.query.search_records(campaign=self.id))
        return len(self.suite.rows(wins, campaign=self.id)), len(found)


@pytest.fixture
def fair(past, request):
    env = {} if past.settings.data else request.getfixturevalue("stack").env
    layout = {
        f"WINDFALL_{n.upper()}": str(getattr(past.settings, n)) for n in ("namespace", "databases", "tables")
    }
    return Finished(past, env | layout)


def test_the_audit_and_the_statement_stay_true_and_nothing_old_pays_again(past, fair, tmp_path):
    def is_proven_from_the_checkpoint():
        return audit_from(tmp_path / "checkpoint", past.auditor, 60, on_mismatch=pytest.fail).is_proven

    books, rows = fair.books(), past.rows(wins, campaign=fair.id)
    replies = [fair.draw(user, request_id=fair.points) for user in fair.users]
    assert is_proven_from_the_checkpoint() and fair.left() == (19, 21)

    assert fair.archive() == (12, 20)
    assert fair.left() == (7, 1) and past.client.award.get_win(**fair.bystander)
    packed = [win for block in past.rows(win_blocks) for win in unpack_wins(block)]
    assert sorted(packed + past.rows(wins, campaign=fair.id)) == sorted(rows)
    assert fair.books() == books
    past.run(summarize(past.nodes[0].apps, from_the_start=True))
    assert fair.books() == books

    fair.put()  # even if it is opened again
    assert [fair.draw(user, request_id=fair.points) for user in fair.users] == replies
    for order in past.rows(draw_orders, campaign=fair.id):
        past.emit("activity", order.user_id, *draw_finished_events(order, results_of(order)))
    for win in (win for win in packed if win.amount):
        past.emit("award", win.user_id, credit_awarded_event(win))
    assert outcomes(repair(past)) == {}
    asyncio.run(rebuild(past.settings))
    assert (fair.books(), fair.left()) == (books, (7, 1))
    assert is_proven_from_the_checkpoint()
    past.assert_clean_audit()

    block = next(block for block in past.rows(win_blocks) if any(win.amount for win in unpack_wins(block)))
    forged = pack_wins("", [win._replace(amount=2 * win.amount) for win in unpack_wins(block)])
    assert past.caught(win_blocks, block, body=forged.body) == {"wins", "ledger"}


def test_a_run_that_stops_half_way_leaves_true_books_and_is_finished_by_the_next(past, fair, monkeypatch):
    def fail_at_the_third_block(*block):
        if next(blocks) >= 2:
            raise RuntimeError("stopped")
        return pack_wins(*block)

    books, blocks = fair.books(), itertools.count()
    store, wanted = past.app("award").store, Archive(fair.id, past.clock() - MIN_AGE)
    with monkeypatch.context() as patch, pytest.raises(WindfallError):
        patch.setattr(archiving, "WINS_PER_BLOCK", 1)
        patch.setattr(archiving, "pack_wins", fail_at_the_third_block)
        past.run(archiving.archive_wins(store, wanted, Operator("tests")))
    assert (fair.books(), fair.left()) == (books, (17, 21))
    past.assert_clean_audit()

    assert [fair.archive(), fair.archive()] == [(10, 20), (0, 0)]
    assert fair.books() == books
    past.assert_clean_audit()


def test_every_database_is_marked_before_any_win_moves(past, fair, monkeypatch):
    """A reshard after an interrupted run may take the users of archived wins to any other database."""
    store, wanted = past.app("award").store, Archive(fair.id, past.clock() - MIN_AGE)
    monkeypatch.setattr(archiving, "_next_wins", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        past.run(archiving.archive_wins(store, wanted, Operator("tests")))
    assert [past.run(shard.get(archives, (fair.id,))) for shard in store.shards] == [wanted, wanted]


def test_a_draw_that_was_written_off_and_then_archived_stays_written_off(past, fair, monkeypatch):
    """Its replay would be taken for a repeat, and would end the write-off without paying."""
    fair.put()
    with monkeypatch.context() as patch:
        patch.setattr(award_events, "_parse_win", lambda event: 1 / 0)
        for moment in (fair.began, fair.began + timedelta(days=9)):
            past.clock.stand_at(moment)
            fair.draw(fair.player())
            past.wait_for_events()
    past.clock.stand_at(datetime.now(UTC))
    fair.put(state="ACTIVITY_STATE_CLOSED")
    letters = sorted(past.dead_letters("award"), key=lambda letter: letter.created_at)
    old, recent = ({"service": "award", "dead_letter_id": each.id, "reason": "why"} for each in letters)
    for letter in (old, recent):
        past.client.admin.discard_dead_letter(**letter)
    fair.archive()

    with pytest.raises(ReplayFailed, match="archived"):
        past.client.admin.replay_dead_letter(**old)
    past.client.admin.replay_dead_letter(**recent)
    past.wait_for_events()
    report = past.auditor.audit(60)
    assert report.is_proven and len(report.write_offs) == 1


def test_two_runs_that_found_the_same_wins_move_them_once(past, fair):
    user = fair.users[1]
    shard, found = past.app("award").store.of(user), past.rows(wins, user_id=user, kind="credit")
    assert [past.run(shard.write(archiving._move_to_blocks, found)) for _ in range(2)] == [1, 0]
    past.assert_clean_audit()


def test_voided_and_granted_wins_keep_their_rows_and_an_archived_win_cannot_be_voided(past, fair):
    award, why = past.client.award, {"request_id": "remedy", "reason": "a mistake"}
    [voided], [archived] = (past.rows(wins, user_id=user, kind="credit") for user in fair.users[1:3])

    def remedies():
        return (
            award.void_win(user_id=voided.user_id, draw_id=voided.draw_id, **why).win,
            award.grant_award(user_id=voided.user_id, award_id=gift.id, **why).win,
        )

    gift = award.put_award(award={"id": "gift", "campaign": fair.id, "credit": {"min": 5}}).award
    past.clock.stand_at(fair.began + timedelta(days=1))
    first = remedies()
    past.wait_for_events()
    past.clock.stand_at(datetime.now(UTC))
    shard = past.app("award").store.of(voided.user_id)
    assert past.run(shard.write(archiving._move_to_blocks, [voided])) == 0  # as a run that found it earlier
    books = fair.books()

    assert fair.archive() == (11, 22) and fair.left() == (9, 1)
    assert remedies() == first
    with pytest.raises(NotFound):
        award.void_win(user_id=archived.user_id, draw_id=archived.draw_id, **why)
    assert outcomes(repair(past)) == {}
    past.run(summarize(past.nodes[0].apps, from_the_start=True))
    assert fair.books() == books
    past.assert_clean_audit()


def test_a_paused_activity_is_not_finished(past, fair):
    fair.put()
    past.client.activity.pause_activity(activity_id=fair.id, reason="wrong odds")
    assert f"close its activity {fair.id}" in fair.archive(exits=2)


def test_it_is_refused_while_an_activity_is_open_or_a_win_is_missing(past, fair):
    fair.put()
    assert f"close its activity {fair.id}" in fair.archive(exits=2)
    with intercepted(past, lost_to=["award"]):
        past.clock.stand_at(fair.began)
        fair.draw(fair.player())
    past.clock.stand_at(datetime.now(UTC))
    fair.put(state="ACTIVITY_STATE_CLOSED")
    assert "Nothing was archived" in fair.archive(exits=1)
    past.run(summarize(past.nodes[0].apps))  # so the repaired win is late for its minute
    assert outcomes(repair(past)) == {"award DrawFinished repaired": 1}
    past.wait_for_events()
    books = fair.books()
    assert fair.archive() == (13, 21) and fair.books() == books

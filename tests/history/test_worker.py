"""The worker itself, on the rows that real calls leave."""

from datetime import timedelta

from driver.history import NOW, summarizer_of
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, eventually
from tests.harness.clock import Clock
from tests.released.story import play_today
from tests.released.story.recorder import Recorder
from windfall.cli.statement.build import build_statement
from windfall.credit.service import SERVICE
from windfall.runtime import summarizer
from windfall.settings import Settings
from windfall.store.schema import summary_periods, summary_progress
from windfall.summaries.periods import pending_of
from windfall.values import MAX_INT64, MINUTE, to_micros


def test_the_statement_and_the_totals_are_the_same_once_the_workers_have_summarized(tmp_path):
    settings = Settings(data=tmp_path, databases=2, tables=2, **TEST_SETTINGS)
    with Suite(settings, clock=Clock(still=to_micros(NOW))) as suite:
        play_today(Recorder(suite))
        suite.clock.advance(seconds=1)
        suite.wait_for_events()
        ends = suite.clock.now()

        def answers():
            totals = suite.client.query.get_totals(activity_id="wheel")
            return build_statement(suite.client, "eve", None, ends, "UTC"), totals

        statement, totals = answers()
        assert statement.money and statement.prizes and totals.totals.players == 4
        suite.clock.advance(minutes=4)
        suite.work_until(
            lambda: all(pending_of(each)[0].begins > to_micros(ends) for each in suite.rows(summary_progress))
        )
        assert {"drawn", "wins", "bought", "entries", "rewards", "grabbed", "records", "players"} <= {
            each.name for each in suite.rows(summary_periods)
        }
        assert answers() == (statement, totals)


def test_a_summary_rests_until_it_has_new_rows(tmp_path, monkeypatch):
    clock = Clock(still=to_micros(NOW))
    monkeypatch.setattr(summarizer, "system_clock", clock)  # or the replica's clock would count as slow
    settings = Settings(data=tmp_path, databases=1, tables=2, **TEST_SETTINGS)
    with Suite(settings, names=["credit"], clock=clock) as suite:

        def stored_until(minutes_later):
            suite.clock.stand_at(NOW + timedelta(minutes=minutes_later))
            while suite.run(summarizer_of(SERVICE)(suite.app("credit"))):
                pass
            return [pending_of(each)[0].begins for each in suite.rows(summary_progress, name="entries")]

        eventually(lambda: stored_until(0) not in ([], [-MAX_INT64]))
        first = stored_until(0)
        assert stored_until(4) == first
        suite.user_with(1)
        eventually(lambda: stored_until(8) == [first[0] + 8 * MINUTE])
        assert suite.rows(summary_periods, name="entries")

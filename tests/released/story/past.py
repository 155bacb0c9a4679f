"""What happened days ago: an archived campaign, and credit that has expired."""

from datetime import timedelta

from tests.harness.activities import Fair
from windfall.award.wins.archive import archive_wins
from windfall.query.index.archive import archive_records
from windfall.store import Operator
from windfall.store.archives import MIN_AGE, Archive


def win_once(story):
    """Gives the campaign, which is then closed."""
    fair = Fair(story.suite)
    fair.win()
    fair.put(state="ACTIVITY_STATE_CLOSED")
    return fair.id


def earn_credit_that_expires(story):
    rewards = [{"credit": {"amount": 10}, "expiry": {"after": timedelta(days=1)}}]
    story.keep("rebate.PutRebate", rebate={"id": "review", "behavior": "review", "rewards": rewards})
    for request_id in ("first", "second"):
        story.call("rebate.ReportBehavior", user_id="saver", request_id=request_id, behavior="review")
    story.suite.wait_for_events()


def reverse_expired_credit(story):
    story.keep("rebate.ReverseBehavior", user_id="saver", request_id="first", report_request_id="first")
    story.keep("credit.ListEntries", user_id="saver")


def archive(story, campaign):
    suite = story.suite
    old = Archive(campaign, suite.clock() - MIN_AGE)
    assert suite.run(archive_wins(suite.app("award").store, old, Operator("tests"))) == 1
    assert suite.run(archive_records(suite.settings, suite.app("query").store, old)) == 1

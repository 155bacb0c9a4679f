"""Draws whose awards or decisions are large."""

import json

import pytest

from tests.harness import invalid
from tests.harness.activities import Fair
from tests.harness.largest import METADATA, SHOWN, padded
from tests.harness.receiver import Answer
from windfall.activity.draws import messages
from windfall.activity.tables import draw_orders
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.rebate.v1.events_pb2 import RewardSettled
from windfall.api.strategy.v1.strategy_pb2 import Prize
from windfall.award.domain import webhook_attempts
from windfall.award.tables import wins
from windfall.errors import Unavailable
from windfall.rpc import paging
from windfall.store.schema import outbox
from windfall.strategy.admin import put_strategy
from windfall.strategy.rolls import roll_batch
from windfall.values import SECOND


class LargeHook:
    def __init__(self, suite, receiver, **terms):
        self.suite, self.fair, path = suite, Fair(suite, draws=100), receiver.new_path()
        receiver.answers[path], self._calls = [Answer(200, b"ok")], receiver.calls[path]
        self.terms = {"url": f"http://{receiver.host}{path}", "metadata": METADATA} | terms
        self.award_id = self.fair.only(webhook=self.terms)

    def change(self, **terms):
        self.suite.client.award.put_award(award=Award(id=self.award_id, webhook=self.terms | terms))

    def wins(self, **equal):
        return self.suite.rows(wins, award_id=self.award_id, **equal)

    def take_deliveries(self):
        """Each draw's metadata, as the receiver got it."""
        received = [json.loads(body)["data"] for _, body in self._calls]
        self._calls.clear()
        return {data["draw_id"]: data["metadata"] for data in received}


@pytest.fixture
def quick_retries(monkeypatch):
    """On a busy machine some of these large calls time out, and a third attempt would wait for a minute."""
    monkeypatch.setattr(webhook_attempts, "RETRY_DELAYS", (5 * SECOND,) * len(webhook_attempts.RETRY_DELAYS))


@pytest.mark.usefixtures("quick_retries")
def test_an_unfinished_draw_of_the_largest_webhook_is_finished_and_delivered_as_drawn(suite, receiver):
    """Release 0.1.0 left such an order as this outage does: recorded, with its quota taken."""
    hook = LargeHook(suite, receiver)
    user = hook.fair.player()
    with suite.faults.failing("BatchRoll"), pytest.raises(Unavailable):
        hook.fair.draw(user, 100, request_id="draw")
    hook.change(metadata={"changed": "since"})
    hook.fair.odds(Prize(award_id=hook.award_id, weight=1))

    suite.clock.advance(minutes=2)
    suite.work_until(lambda: len(hook.wins(state="delivered")) == 100, 90)
    results = hook.fair.draw(user, 100, request_id="draw").results
    assert hook.take_deliveries() == {result.draw_id: METADATA for result in results}
    [order] = suite.rows(draw_orders, user_id=user)
    assert len(order.results) + sum(len(win.terms) for win in hook.wins()) < 50_000


@pytest.mark.usefixtures("quick_retries")
def test_a_few_draws_carry_large_terms_whole(suite, receiver):
    hook = LargeHook(suite, receiver)
    with suite.faults.failing("GetVersionAward"):
        results = hook.fair.draw(hook.fair.player(), 10).results
        suite.work_until(lambda: len(hook.wins(state="delivered")) == 10)
    assert [Award.FromString(win.terms).webhook.metadata for win in hook.wins()] == [METADATA] * 10
    assert hook.take_deliveries() == {result.draw_id: METADATA for result in results}


def test_a_delivery_waits_for_its_terms_and_a_retry_takes_over_a_corrected_success(
    suite, receiver, monkeypatch
):
    monkeypatch.setattr("windfall.strategy.rolls.messages.MAX_COPIES_BYTES", 0)
    hook = LargeHook(suite, receiver, success={"equals": ["wrong"]})

    def has_failed():
        [row] = hook.wins()
        if (row.due_at or 0) > suite.clock() + 30 * SECOND:  # past any lease, so no attempt is under way
            suite.clock.advance(hours=11)
        return row.state == "failed"

    with suite.faults.failing("GetVersionAward"):
        win = hook.fair.win()
        suite.work_until(lambda: "strategy service" in hook.wins()[0].last_error)
        assert hook.take_deliveries() == {} and hook.wins()[0].state == "pending"
    suite.work_until(has_failed, 60)
    hook.change(success={"equals": ["ok"]}, metadata={})
    with suite.faults.failing("GetVersionAward"), pytest.raises(Unavailable):
        suite.client.award.retry_delivery(request_id="retry", **win)
    suite.client.award.retry_delivery(request_id="retry", **win)
    suite.work_until(lambda: hook.wins(state="delivered"))
    assert hook.take_deliveries() == {win["draw_id"]: METADATA}


def test_only_a_draw_can_set_a_reference(client, receiver):
    terms = {"url": f"http://{receiver.host}/", "reference": {"strategy_id": "other", "version": 1}}
    with invalid("award.webhook.reference"):
        client.award.put_award(award=Award(id="forged", webhook=terms))


def test_awards_that_are_too_large_together_are_refused(suite, monkeypatch):
    monkeypatch.setattr(put_strategy, "MAX_AWARDS_BYTES", 400_000)
    fair = Fair(suite)
    ids = [suite.client.award.put_award(award=Award(id=suite.new(), code={}, **SHOWN)).award.id for _ in "ab"]
    fair.odds(Prize(award_id=ids[0], weight=1))
    with invalid("strategy.prizes"):
        fair.odds(*(Prize(award_id=id, weight=1) for id in ids))


def test_decisions_too_long_for_a_column_are_stored_and_listed(suite):
    """A pity that is always due asks for each of its sold-out awards, and every decision names them all."""
    fair = Fair(suite, draws=100)
    ids = [padded(suite.new("award")) for _ in range(350)]
    for id in ids:
        suite.client.award.put_award(award=Award(id=id, physical={}))
    fair.odds(*(Prize(award_id=id, weight=1, stock=0) for id in ids), pity=[{"award_ids": ids, "within": 1}])
    user = fair.player()
    assert set(fair.won(user, 100)) == {"points"}
    [order] = suite.rows(draw_orders, user_id=user)
    assert messages.results_of(order).ByteSize() > 2**24 > len(order.results)
    draws = fair.draws(user, page_size=1000)
    assert [draw.result.draw_number for draw in draws] == list(range(100, 0, -1))
    assert all(set(draw.decision.sold_out_award_ids) == set(ids) for draw in draws)


def test_the_statement_counts_draws_whose_results_are_compressed(suite, monkeypatch):
    monkeypatch.setattr(messages, "MAX_PLAIN_RESULTS_BYTES", 0)
    fair = Fair(suite, draws=3)
    fair.only(credit={"min": 7, "max": 7})
    fair.draw(fair.player(), 3)
    [drawn] = suite.client.admin.sum_records(service="activity", campaign=fair.id).figures
    assert (drawn.count, drawn.amount) == (3, "21")


def test_orders_that_one_call_has_no_room_for_are_rolled_by_the_next(suite, monkeypatch):
    monkeypatch.setattr(roll_batch, "MAX_RESULTS_BYTES", 1)
    fair = Fair(suite, draws=2)
    fair.only_lamps(stock=7)
    requests = [fair.request(fair.player(), count=2) for _ in range(5)]
    with suite.faults.losing_replies("BatchRoll", only_first=True):
        results = fair.api.batch_draw(requests=requests).results
    won = [each.title for result in results for each in result.response.results]
    assert sorted(won) == ["lamp"] * 7 + ["points"] * 3


@pytest.mark.parametrize("page_bytes", [1, 600, 10**6])
@pytest.mark.parametrize("page_size", [1, 3, 1000])
def test_pages_that_end_early_give_each_draw_once(suite, monkeypatch, page_bytes, page_size):
    monkeypatch.setattr("windfall.activity.draws.history.MAX_PAGE_BYTES", page_bytes)
    fair = Fair(suite, draws=12)
    user = fair.player()
    for count in (1, 5, 1, 1, 4):
        fair.draw(user, count)
    assert [each.result.draw_number for each in fair.draws(user, page_size=page_size)] == [*range(12, 0, -1)]


@pytest.mark.parametrize("page_bytes", [1, 200, 10**6])
def test_pages_that_end_early_give_each_activity_once(suite, monkeypatch, page_bytes):
    monkeypatch.setattr(paging, "MAX_PAGE_BYTES", page_bytes)
    monkeypatch.setattr("windfall.rpc.definitions.DEFINITIONS_PER_READ", 2)
    fair = Fair(suite)
    ids = [fair.id, *(fair.put(id=f"{fair.id}-{n}", skus=[]).activity.id for n in range(4))]
    assert [each.id for each in fair.api.list_activities(campaign=fair.id)] == ids


def test_prizes_that_share_an_award_each_show_it_whole(suite):
    fair = Fair(suite)
    fair.odds(*(Prize(id=id, award_id=fair.lamp, weight=1) for id in "abc"))
    assert [prize.award.title for prize in fair.wheel().prizes] == ["lamp"] * 3
    for awards_once, titles in ((False, ["lamp"] * 3), (True, ["lamp", "", ""])):
        odds = suite.client.strategy.get_odds(strategy_id=fair.id, awards_once=awards_once)
        assert [prize.award.title for prize in odds.prizes] == titles


def test_one_transactions_events_can_pass_the_size_of_a_column(suite):
    suite.emit("rebate", suite.new(), *[RewardSettled(order_id="x" * 500_000)] * 40)
    assert suite.rows(outbox) == []

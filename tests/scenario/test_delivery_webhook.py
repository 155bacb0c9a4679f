import pytest
from standardwebhooks import Webhook

from tests.harness import at_once, eventually, invalid
from tests.harness.activities import Fair
from tests.harness.receiver import SECRETS, SILENCE
from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.delivery import webhook
from windfall.award.domain.webhook_attempts import RETRY_DELAYS
from windfall.award.tables import wins
from windfall.errors import DeliveryUncertain, WrongWinState
from windfall.values import MINUTE, to_datetime


class WebhookWin:
    """One win of a webhook award, whose receiver gives these answers."""

    def __init__(self, suite, receiver, *answers, host=None):
        self.suite, self.path = suite, receiver.new_path()
        receiver.answers[self.path], self.calls = list(answers), receiver.calls[self.path]
        fair = Fair(suite)
        fair.only(webhook={"url": f"http://{host or receiver.host}{self.path}", "metadata": {"月": "1"}})
        self.win = fair.win()

    @property
    def row(self):
        return self.suite.rows(wins, **self.win)[0]

    def until(self, condition):
        self.suite.wake_workers()
        eventually(lambda: condition(self.row))
        return self.row

    def next_attempt(self):
        self.suite.clock.jump_to(max(to_datetime(self.row.due_at), self.suite.clock.now()))


def test_a_call_is_signed_with_each_secret_and_made_once(suite, receiver):
    hook = WebhookWin(suite, receiver, 204)
    hook.until(lambda win: win.state == "delivered")
    [(headers, body)] = hook.calls
    for secret in SECRETS:
        data = Webhook(secret).verify(body, headers)["data"]
    assert (data["user_id"], data["metadata"]) == (hook.win["user_id"], {"月": "1"})
    assert headers["webhook-id"] == headers["idempotency-key"] == data["draw_id"] == hook.win["draw_id"]


def test_failures_back_off_under_one_key_and_a_redirect_is_not_followed(suite, receiver):
    with suite.clock.stopped():
        hook = WebhookWin(suite, receiver, 500, 307, SILENCE, 200)
        for delay, error in zip(
            RETRY_DELAYS, ("HTTP 500", "HTTP 307", "no answer: TimeoutError"), strict=False
        ):
            assert (
                hook.until(lambda win, error=error: win.last_error == error).due_at == suite.clock() + delay
            )
            hook.next_attempt()
        hook.until(lambda win: win.state == "delivered")
    assert len(hook.calls) == 4
    assert len({(headers["webhook-id"], body) for headers, body in hook.calls}) == 1
    assert receiver.calls[f"{hook.path}/moved"] == []


def test_a_receiver_that_stays_down_fails_the_win_and_it_can_be_compensated(suite, receiver):
    with suite.clock.stopped():
        hook = WebhookWin(suite, receiver, host=receiver.dead_host)
        for attempt in range(1, len(RETRY_DELAYS) + 1):
            hook.until(lambda win, attempt=attempt: (win.attempts, win.unanswered) == (attempt, 0))
            with pytest.raises(WrongWinState):
                suite.client.award.compensate_win(**hook.win, amount=9)
            hook.next_attempt()
        assert "can't connect" in hook.until(lambda win: win.state == "failed").last_error
    for replayed in (False, True):
        assert suite.client.award.compensate_win(**hook.win, amount=9, request_id="k").replayed == replayed
    with pytest.raises(WrongWinState):
        suite.client.award.retry_delivery(**hook.win)
    suite.wait_for_events()
    assert suite.balance(hook.win["user_id"]) == 9


def test_a_failed_win_is_retried_or_compensated_and_never_both(suite, client, receiver):
    hook = WebhookWin(suite, receiver, 410, 200)
    hook.until(lambda win: win.state == "failed")
    steps = [client.award.retry_delivery, lambda **win: client.award.compensate_win(**win, amount=9)] * 4
    outcomes = at_once(lambda step: step(**hook.win), steps)
    assert sum(not isinstance(each, WrongWinState) for each in outcomes) == 1
    hook.until(lambda win: win.state != "pending")
    suite.wait_for_events()
    assert (len(hook.calls), suite.balance(hook.win["user_id"])) in ((2, 0), (1, 9))


def test_a_crashed_attempt_is_retried_and_compensation_then_needs_confirming(suite, client, receiver):
    with suite.clock.stopped():
        hook = WebhookWin(suite, receiver, 500, 410)
        failed_once = hook.until(lambda win: win.last_error)
        suite.run(
            suite.app("award")
            .store.of(failed_once.user_id)
            .write(webhook.begin_attempts, (failed_once, MINUTE))
        )
        hook.next_attempt()
        hook.until(lambda win: win.state == "failed")
    with pytest.raises(DeliveryUncertain):
        client.award.compensate_win(**hook.win, amount=9)
    assert client.award.compensate_win(**hook.win, amount=9, confirm_not_delivered=True).win.amount == 9


def test_a_host_that_is_no_longer_allowed_is_not_called(suite, receiver):
    with suite.clock.stopped():
        hook = WebhookWin(suite, receiver, 500)
        row = hook.until(lambda win: win.last_error)
        unlisted = pb.Award(webhook={"url": f"http://localhost:{receiver.server_port}{hook.path}"})

        def change_terms(tx, rows):
            return [tx.put(wins, row._replace(terms=unlisted.SerializeToString()))]

        suite.run(suite.app("award").store.of(row.user_id).write(change_terms, row))
        hook.next_attempt()
        assert "not in WINDFALL_WEBHOOKS" in hook.until(lambda win: win.state == "failed").last_error
    assert len(hook.calls) == 1


@pytest.mark.parametrize(
    "url",
    [
        "",
        "ftp://HOST/",
        "http://127.0.0.1/",
        "http://HOST@shop.test/",
        "http://ann:pw@HOST/",
        "http://[",
        "HOST",
    ],
)
def test_an_address_that_is_not_allowed_is_refused_when_the_award_is_put(client, receiver, url):
    award = pb.Award(id="hook", webhook={"url": url.replace("HOST", receiver.host)})
    with invalid("award.webhook.url"):
        client.award.put_award(award=award, validate_only=True)


def test_a_silent_receiver_delays_only_its_own_awards_calls(suite, receiver, monkeypatch):
    monkeypatch.setattr(webhook, "MAX_CALLS_PER_AWARD", 1)
    silent, path = Fair(suite, draws=100), receiver.new_path()
    receiver.answers[path] = [SILENCE]
    silent.only(webhook={"url": f"http://{receiver.host}{path}"})
    user = silent.player()
    silent.draw(user, 100)
    suite.wait_for_events()
    WebhookWin(suite, receiver, 200).until(lambda win: win.state == "delivered")
    assert 0 < len(receiver.calls[path]) < 50  # a round takes the oldest 50
    receiver.answers[path] = [410]
    monkeypatch.undo()
    eventually(
        lambda: suite.clock.advance(minutes=1) or len(suite.rows(wins, user_id=user, state="failed")) == 100
    )

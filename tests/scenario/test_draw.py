"""Making draws and reading them back."""

from collections import Counter

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.award.v1.award_pb2 import AWARD_KIND_CREDIT
from windfall.api.errors.v1 import errors_pb2
from windfall.api.strategy.v1.strategy_pb2 import PICKER_ODDS, Milestone, Prize
from windfall.errors import NotFound, QuotaExhausted, RequestIdReused

pytestmark = pytest.mark.core


@pytest.fixture
def fair(suite):
    return Fair(suite, draws=10)


def numbers(response):
    return [result.draw_number for result in response.results]


def test_a_draw_uses_quota_and_its_credit_prize_is_paid(suite, fair):
    user = fair.player()
    [first] = fair.api.draw(user_id=user, activity_id=fair.id).results
    more = fair.draw(user, 3)
    assert (first.draw_number, first.award_id, first.prize_id) == (1, fair.points, fair.points)
    assert (first.kind, first.title, first.unit) == (AWARD_KIND_CREDIT, "points", "points")
    assert numbers(more) == [2, 3, 4]
    assert fair.quota(user).total_left == 6
    suite.wait_for_events()
    assert suite.balance(user) == first.amount + sum(result.amount for result in more.results)


def test_several_draws_are_all_or_none_and_a_refusal_leaves_the_id_free(fair):
    user = fair.player()
    with pytest.raises(QuotaExhausted):
        fair.draw(user, 11, request_id="K")
    assert fair.quota(user).total_left == 10
    fair.grant(user)
    assert numbers(fair.draw(user, 11, request_id="K")) == list(range(1, 12))


def test_a_new_user_has_no_draws(suite, fair):
    with pytest.raises(QuotaExhausted):
        fair.draw(suite.new())
    with pytest.raises(NotFound):
        fair.api.draw(user_id=suite.new(), activity_id="no such activity")


def test_a_request_id_is_done_then_reused_then_replayed(suite, fair):
    user = fair.player()
    first = fair.draw(user, 1, request_id="K")
    with pytest.raises(RequestIdReused):
        fair.draw(user, 2, request_id="K")
    with pytest.raises(RequestIdReused):
        fair.api.draw(request_id="K", user_id=user, activity_id="another")
    again = fair.draw(user, 0, request_id="K")
    assert (first.replayed, again.replayed, again.results) == (False, True, first.results)
    other = suite.client_of("other").activity.draw(request_id="K", user_id=user, activity_id=fair.id)
    assert numbers(other) == [2]


def test_a_replay_comes_before_every_refusal(suite, fair):
    user = fair.player()
    first = fair.draw(user, 10, request_id="K")
    fair.put(state=pb.ACTIVITY_STATE_CLOSED)
    assert fair.draw(user, 10, request_id="K").results == first.results
    with suite.faults.failing("GetCurrentVersion"):
        assert fair.draw(user, 10, request_id="K").results == first.results


def test_concurrent_retries_of_one_request_draw_once(fair):
    user = fair.player()
    replies = at_once(lambda _: fair.draw(user, 2, request_id="K"), range(20))
    assert all(reply.results == replies[0].results for reply in replies)
    assert sum(not reply.replayed for reply in replies) == 1
    assert fair.quota(user).total_used == 2


def test_a_users_concurrent_draws_never_pass_the_quota(fair):
    user = fair.player()
    replies = at_once(lambda _: fair.draw(user), range(25))
    drawn = [numbers(reply) for reply in replies if not isinstance(reply, QuotaExhausted)]
    assert sorted(drawn) == [[n] for n in range(1, 11)]


def test_each_request_of_a_batch_has_its_own_outcome(suite, fair):
    ann, bob = fair.player(), fair.player()
    requests = [
        fair.request(ann, request_id="K", count=4),
        fair.request(bob),
        fair.request(ann, request_id="K", count=4),
        fair.request(ann, count=5),
        fair.request(ann, count=2),
        fair.request(ann, request_id="K"),
        fair.request(bob, count=5000),
        pb.DrawRequest(user_id=bob, activity_id="no such activity"),
        fair.request(ann),
    ]
    results = fair.api.batch_draw(requests=requests).results
    outcomes = [numbers(each.response) or errors_pb2.Reason.Name(each.error.reason) for each in results]
    assert outcomes == [
        [1, 2, 3, 4],
        [1],
        [1, 2, 3, 4],
        [5, 6, 7, 8, 9],
        "REASON_QUOTA_EXHAUSTED",
        "REASON_REQUEST_ID_REUSED",
        "REASON_INVALID_ARGUMENT",
        "REASON_NOT_FOUND",
        [10],
    ]
    assert (results[0].response.replayed, results[2].response.replayed) == (False, True)
    assert results[6].error.metadata["field"] == "requests[6].count"


def test_one_of_fifty_wins_a_milestones_only_prize(suite):
    fair = Fair(suite, draws=2)
    fair.odds(
        Prize(award_id=fair.lamp, rate="0%", stock=1),
        Prize(award_id=fair.thanks, rate="rest"),
        milestones=[Milestone(at=2, award_ids=[fair.lamp])],
    )
    users = [fair.player() for _ in range(50)]
    assert fair.wheel(users[0]).milestones[0].draws_to_go == 2
    won = at_once(lambda user: tuple(fair.won(user, 2)), users)
    assert Counter(won) == {("thanks", "lamp"): 1, ("thanks", "points"): 49}
    wheel = fair.wheel(users[0])
    assert wheel.milestones[0].draws_to_go == 0
    assert [prize.sold_out for prize in wheel.prizes] == [True, False]


def test_a_prize_is_locked_on_each_days_first_draw_and_the_wheel_agrees(suite, fair):
    fair.only_lamps(unlock_after=1)
    user = fair.player()

    def lock():
        [prize] = fair.wheel(user).prizes
        return prize.locked, prize.draws_to_unlock

    with suite.clock.stopped():
        assert (lock(), fair.won(user)) == ((True, 1), ["points"])
        assert (lock(), fair.won(user)) == ((False, 0), ["lamp"])
        suite.clock.advance(days=1)
        assert (lock(), fair.won(user, 2)) == ((True, 1), ["points", "lamp"])
        assert (fair.wheel(user).draws_made, fair.wheel(user).draws_today) == (4, 2)
    assert fair.wheel().prizes[0].locked
    assert fair.draws(user)[-1].decision.failed_rules == ["unlock"]


def test_the_next_draw_uses_a_new_version(fair):
    user = fair.player()
    assert fair.won(user) == ["points"]
    fair.only_lamps()
    assert fair.won(user) == ["lamp"]
    assert [draw.strategy_version for draw in fair.draws(user)] == [2, 1]


def test_a_draw_is_found_by_its_id_alone(fair):
    user = fair.player()
    result = fair.draw(user, 3, request_id="K").results[1]
    draw = fair.api.get_draw(draw_id=result.draw_id).draw
    assert (draw.result, draw.finished, draw.decision.picker) == (result, True, PICKER_ODDS)
    assert (draw.user_id, draw.activity_id, draw.origin, draw.request_id) == (user, fair.id, "tests", "K")
    order = result.draw_id.removesuffix("-1")
    for unknown in (f"{order}-3", f"{order}-01", f"fff{order[3:]}-1", f"{'0' * 35}-0", "🧧"):
        with pytest.raises(NotFound):
            fair.api.get_draw(draw_id=unknown)


@pytest.mark.parametrize("page_size", [1, 3, 50])
def test_pages_of_draws_may_end_inside_an_order(suite, fair, page_size):
    user, elsewhere = fair.player(), Fair(suite, draws=2)
    elsewhere.grant(user)
    elsewhere.draw(user, 2)
    results = [result for count in (4, 1, 5) for result in fair.draw(user, count).results]
    assert [draw.result for draw in fair.draws(user, page_size=page_size)] == results[::-1]
    everywhere = list(fair.api.list_draws(user_id=user, page_size=page_size))
    assert len({draw.result.draw_id for draw in everywhere}) == len(everywhere) == 12


def test_users_whose_ids_look_alike_have_their_own_quota(fair):
    users = ["Ab", "ab", "16", "016", "张三", "🧧", "15947634569000323"]
    for user in users:
        fair.grant(user)
        assert numbers(fair.draw(user)) == [1]
    assert [draw.user_id for user in users for draw in fair.draws(user)] == users


def test_bad_input_names_the_field_and_changes_nothing(fair):
    user = fair.player()
    valid = {"user_id": user, "activity_id": fair.id}
    bad = [("count", -1), ("count", 101), ("user_id", ""), ("activity_id", " x"), ("request_id", "x" * 129)]
    for field, value in bad:
        with invalid(field):
            fair.api.draw(**valid | {field: value})
    for requests in ([], [valid] * 1001, [valid | {"count": 10}] * 101):
        with invalid("requests"):
            fair.api.batch_draw(requests=requests)
    reads = [
        ("user_id", lambda: fair.quota("")),
        ("user_id", lambda: fair.wheel("\n")),
        ("user_id", lambda: fair.draws("")),
        ("page_token", lambda: fair.draws(user, page_token="junk")),
        ("draw_id", fair.api.get_draw),
    ]
    for field, read in reads:
        with invalid(field):
            read()
    assert fair.quota(user).total_used == 0

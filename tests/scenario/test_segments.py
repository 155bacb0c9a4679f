"""Activities, SKUs and items that are for some users only, and other odds for a segment."""

import pytest

from tests.harness import invalid
from tests.harness.activities import Fair
from tests.harness.shop import Stall
from windfall.activity.tables import draw_orders
from windfall.api.errors.v1.errors_pb2 import REASON_NOT_IN_SEGMENT
from windfall.api.strategy.v1.strategy_pb2 import Prize, Strategy
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import recompute
from windfall.errors import NotFound, NotInSegment


@pytest.fixture
def fair(suite):
    """Everyone wins points, except that vip wins lamps, and new wins nothing."""
    fair = Fair(suite, draws=10)
    fair.segment_odds = []
    for segment, award_id in (("vip", fair.lamp), ("new", fair.thanks)):
        strategy = Strategy(id=f"{fair.id}-{segment}", prizes=[Prize(award_id=award_id, rate="100%")])
        suite.client.strategy.put_strategy(strategy=strategy)
        fair.segment_odds.append({"segment": segment, "strategy_id": strategy.id})
    fair.put(segment_odds=fair.segment_odds)
    return fair


def test_each_user_of_a_batch_gets_the_first_odds_that_are_theirs_and_the_draw_records_why(fair):
    asked = [[], ["north"], ["new"], ["new", "vip", "north"]]
    requests = [fair.request(fair.player(), request_id="one", segments=each) for each in asked]
    results = fair.api.batch_draw(requests=requests).results
    assert [each.response.results[0].title for each in results] == ["points", "points", "thanks", "lamp"]
    assert [fair.draws(each.user_id)[0].segment for each in requests] == ["", "", "new", "vip"]


def test_each_segments_odds_are_shown_and_its_draws_verify(suite, client, fair):
    user, vip = fair.player(), f"{fair.id}-vip"
    wheel = fair.api.list_prizes(activity_id=fair.id, user_id=user, segments=["vip"])
    assert (wheel.segment, wheel.strategy_id, wheel.prizes[0].award.id) == ("vip", vip, fair.lamp)
    assert client.strategy.get_odds(strategy_id=vip, activity_id=fair.id).prizes[0].rate_now == "100%"
    assert [each.id for each in fair.api.list_activities(strategy_id=vip)] == [fair.id]
    assert [*fair.won(user, segments=["vip"]), *fair.won(user)] == ["lamp", "points"]
    for strategy_id in (fair.id, vip):
        client.strategy.retire_version(strategy_id=strategy_id, version=1)
        client.strategy.reveal_seed(strategy_id=strategy_id, version=1)
    result = recompute(Proof.fetch(client, user, fair.id), [])
    assert (result.verified, result.faults) == (2, [])


def test_an_activity_for_a_segment_takes_no_draws_and_sells_nothing_to_others(suite):
    fair, user = Fair(suite, draws=2, price=5), suite.user_with(5)
    assert fair.put(segments=["vip", "gold", "vip"]).activity.segments == ["gold", "vip"]
    fair.grant(user)
    for call in (fair.draw, fair.exchange):
        with pytest.raises(NotInSegment, match="only for users in these segments: gold, vip"):
            call(user, request_id="again", segments=["new"])
    assert fair.api.get_quota(user_id=user, activity_id=fair.id).why_shut == "not_in_segment"
    assert (fair.wheel(user).why_no_draws, fair.wheel(user).prizes[0].rate_now) == ("not_in_segment", "0%")
    assert (fair.wheel().why_no_draws, fair.quota(user).total_left, suite.balance(user)) == ("", 2, 5)
    listed = [
        list(fair.api.list_activities(campaign=fair.id, segments=each)) for each in (["new"], ["vip"], [])
    ]
    assert list(map(len, listed)) == [0, 1, 1]

    for call in (fair.draw, fair.exchange):
        assert not call(user, request_id="again", segments=["vip"]).replayed
        assert call(user, request_id="again").replayed  # though the user has left the segment
    assert fair.draws(user)[0].segment == "vip"


def test_a_sku_and_an_item_for_a_segment_say_so_and_are_sold_only_to_it(suite):
    fair, stall = Fair(suite, price=5, segments=["vip"]), Stall(suite, segments=["vip"])
    user = suite.user_with(55)
    listings = fair.api.get_sku(sku_id=fair.sku, user_id=user).listing, stall.listing(user)
    assert [each.refusal.reason for each in listings] == [REASON_NOT_IN_SEGMENT] * 2
    [listing] = stall.api.list_items(campaign=stall.id, user_id=user, segments=["vip"])
    assert not listing.HasField("refusal")
    for buy in (fair.exchange, stall.redeem):
        with pytest.raises(NotInSegment):
            buy(user, request_id="again")
        buy(user, request_id="again", segments=["vip"])
        assert buy(user, request_id="again").replayed
    assert suite.balance(user) == 0


def test_odds_for_a_segment_need_a_strategy_and_are_given_once(fair):
    with pytest.raises(NotFound):
        fair.put(segment_odds=[{"segment": "vip", "strategy_id": "typo"}])
    with invalid("activity.segment_odds[1].segment"):
        fair.put(segment_odds=fair.segment_odds[:1] * 2)


def test_the_audit_finds_a_draw_that_had_another_segments_odds(suite, fair):
    user = fair.player()
    fair.draw(user, segments=["vip"])
    fair.put(segment_odds=fair.segment_odds[1:])
    [order] = suite.rows(draw_orders, user_id=user)
    assert suite.breaches() == []
    assert suite.caught(draw_orders, order, segment="") == {"segment-odds"}

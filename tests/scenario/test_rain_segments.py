"""A rain that is limited to segments."""

from datetime import timedelta

import pytest

from tests.harness import invalid
from tests.harness.operating import frozen
from tests.scenario.test_rain import funded_rain, funds, new_rain, put
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import UserFrozen
from windfall.values import to_datetime

WON, NOT_ELIGIBLE = pb.OUTCOME_WON, pb.OUTCOME_NOT_ELIGIBLE


def grab(suite, rain, user, *segments):
    return suite.client.redpacket.grab(packet_id=rain.id, user_id=user, segments=segments)


def test_only_users_in_a_segment_win_and_the_others_take_no_share(suite):
    rain = funded_rain(suite, count=3, segments=["vip", "new"])
    asked = [[], ["vip"], ["old"], ["old", "new"], ["VIP"]]
    requests = [pb.GrabRequest(packet_id=rain.id, user_id=suite.new(), segments=each) for each in asked]
    outcomes = [
        each.response.outcome for each in suite.client.redpacket.batch_grab(requests=requests).results
    ]
    assert outcomes == [NOT_ELIGIBLE, WON, NOT_ELIGIBLE, WON, NOT_ELIGIBLE]
    assert grab(suite, rain, requests[0].user_id, "vip").outcome == WON
    assert grab(suite, rain, suite.new(), "vip").outcome == pb.OUTCOME_SOLD_OUT


def test_a_winner_who_has_left_the_segment_gets_the_same_share_again(suite):
    rain, user = funded_rain(suite, segments=["vip"]), suite.new()
    won = grab(suite, rain, user, "vip").amount
    for _ in ("open", "closed"):
        again = grab(suite, rain, user)
        assert (again.outcome, again.amount, again.replayed) == (WON, won, True)
        suite.client.redpacket.close_packet(packet_id=rain.id)
    assert (funds(suite, rain), suite.balance(user)) == (1000 - won, won)


def test_an_outsider_is_not_told_to_come_back_when_it_opens(suite):
    rain = funded_rain(suite, segments=["vip"], begin_time=to_datetime(suite.clock()) + timedelta(hours=1))
    assert grab(suite, rain, suite.new(), "vip").outcome == pb.OUTCOME_NOT_STARTED
    assert grab(suite, rain, suite.new()).outcome == NOT_ELIGIBLE


def test_a_segment_does_not_lift_a_freeze(suite):
    rain, user = funded_rain(suite, segments=["vip"]), suite.new()
    with frozen(suite, user), pytest.raises(UserFrozen):
        grab(suite, rain, user, "vip")


def test_a_viewer_is_told_which_rains_they_may_grab(suite):
    ids = [funded_rain(suite, segments=each).id for each in (["vip"], ["new"], [])]
    seen = suite.client.redpacket.batch_get_packets(packet_ids=ids, user_id=suite.new(), segments=["vip"])
    assert [each.view.eligible for each in seen.results] == [True, False, True]


def test_a_rains_segments_are_checked_and_cannot_change_once_it_is_funded(suite):
    with invalid("rain.segments[1]"):
        put(suite, new_rain(suite, segments=["vip", ""]))
    rain = funded_rain(suite, segments=["vip", "new"])
    rain.segments[:] = ["vip", "new", "vip"]
    assert put(suite, rain).change == CHANGE_UNCHANGED
    rain.segments[:] = ["vip"]
    with invalid("rain.segments"):
        put(suite, rain)

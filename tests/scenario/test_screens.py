"""The screens of a user's prizes, and of what a funder has sent."""

import pytest

from tests.harness import invalid
from tests.harness.activities import Fair
from tests.harness.packets import grab
from tests.harness.shop import Stall
from windfall.api.query.v1.query_pb2 import DIRECTION_RECEIVED, DIRECTION_SENT, RECORD_KIND_SEND
from windfall.errors import InsufficientCredit
from windfall.rpc import paging

LAMP = {"title": "A lamp", "description": "It glows.", "image": "https://example.com/lamp.png"}


def prizes(suite, user, **fields):
    suite.wait_for_events()
    return list(suite.client.award.list_wins(user_id=user, prizes_only=True, include_display=True, **fields))


def test_a_users_prizes_have_their_pictures_and_leave_out_the_draws_that_won_nothing(suite):
    fair, user = Fair(suite, draws=12), suite.user_with(50)
    suite.client.award.put_award(award={"id": fair.lamp, "physical": {}, **LAMP})
    fair.grant(user)
    fair.only_lamps()
    fair.draw(user)
    fair.only(nothing={})
    fair.draw(user, 9)
    Stall(suite, {"physical": {}, "title": "A mug", "image": "mug.png"}).redeem(user)
    mug, lamp = prizes(suite, user, page_size=1)
    assert (mug.title, mug.image) == ("A mug", "mug.png")
    assert {name: getattr(lamp, name) for name in LAMP} == LAMP
    assert prizes(suite, user, campaign=fair.id) == [lamp]
    assert [win.image for win in suite.client.award.list_wins(user_id=user)] == [""] * 11


def test_a_prize_keeps_its_title_and_shows_its_awards_present_picture(suite):
    fair = Fair(suite)
    fair.only_lamps()
    user = fair.win()["user_id"]
    suite.client.award.put_award(award={"id": fair.lamp, "physical": {}, **LAMP})
    assert [(win.title, win.image) for win in prizes(suite, user)] == [("lamp", LAMP["image"])]


def test_a_page_of_large_prizes_ends_early_and_loses_none(suite, monkeypatch):
    fair = Fair(suite, draws=5)
    fair.only(physical={}, description="x" * 2000)
    drawn = fair.draw(user := fair.player(), 5).results
    suite.wait_for_events()
    monkeypatch.setattr(paging, "MAX_PAGE_BYTES", 5000)
    with suite.faults.counting("ListWins") as pages:
        assert [win.draw_id for win in prizes(suite, user)] == [each.draw_id for each in reversed(drawn)]
    assert pages.hits == 3


def put_rain(suite, **fields):
    rain = {"id": suite.new("rain"), "total": 8, "count": 4} | fields
    return suite.client.redpacket.put_rain(rain=rain).rain


def sent(suite, **fields):
    suite.wait_for_events()
    return list(suite.client.query.list_user_packets(**{"direction": DIRECTION_SENT} | fields))


def test_rains_are_among_what_a_user_sent_only_on_request(suite):
    user, ids = suite.user_with(100), []
    for _ in range(3):
        ids.append(suite.client.redpacket.send(sender_id=user, total=2, count=1).packet.id)
        ids.append((rain := put_rain(suite, funder_id=user, title="Midnight", campaign="eve")).id)
    with pytest.raises(InsufficientCredit):
        put_rain(suite, funder_id=user, total=1000)
    assert [each.packet_id for each in sent(suite, user_id=user)] == ids[-2::-2]
    for page_size in (1, 4, 6):
        listed = sent(suite, user_id=user, include_rains=True, page_size=page_size)
        assert [(each.packet_id, each.rain) for each in listed] == [(id, "rain" in id) for id in ids[::-1]]
    shown = [getattr(listed[0], name) for name in ("kind", "user_id", "title", "campaign", "amount", "count")]
    assert shown == [RECORD_KIND_SEND, user, "Midnight", "eve", 8, 4]
    grab(suite, rain, user)
    [share] = sent(suite, user_id=user, include_rains=True, direction=DIRECTION_RECEIVED)
    assert (share.packet_id, share.rain) == (rain.id, False)


def test_a_companys_rains_are_not_those_of_a_user_with_its_id_or_of_one_whom_they_mention(suite):
    name = suite.user_with(8)
    suite.client.credit.grant(company_id=name, amount=24)
    own = put_rain(suite, funder_id=name)
    mention = type(own)(funder_id=name).SerializeToString().decode()
    ids = [put_rain(suite, funder_company_id=name, description=mention).id for _ in range(3)]
    assert [each.id for each in sent(suite, company_id=name, page_size=2)] == ids[::-1]
    assert [each.id for each in sent(suite, user_id=name, include_rains=True, page_size=1)] == [own.id]
    with invalid("company_id"):
        sent(suite, user_id=name, company_id=name)

"""A user's history: each entry of the ledger with its reason in words."""

from datetime import timedelta

import pytest

from tests.harness import invalid
from tests.harness.activities import Fair
from tests.harness.lottery import PRICE, Tombola
from tests.harness.operating import frozen, void
from tests.harness.packets import grab, send
from tests.harness.shop import Stall
from tests.scenario.rebates import credit
from windfall.api.credit.v1.credit_pb2 import Source
from windfall.values import to_datetime

PRIVATE = "ticket 4711: a bot"


def history(suite, user, **fields):
    """The oldest first."""
    suite.wait_for_events()
    return list(suite.client.credit.list_history(user_id=user, **fields))[::-1]


def told(suite, user, **fields):
    entries = history(suite, user, **fields)
    assert not any(each.incomplete or PRIVATE in str(each) for each in entries)
    return [(each.kind, each.title, each.amount) for each in entries]


def test_prizes_and_what_operators_do_about_them_are_named_without_the_operators_reasons(suite):
    fair, award = Fair(suite), suite.client.award
    fair.only_lamps()
    lamp = fair.win()
    user = lamp["user_id"]
    award.compensate_win(**lamp, amount=30, reason=PRIVATE)
    suite.wait_for_events()
    award.grant_award(user_id=user, award_id=fair.points, amount=7, reason=PRIVATE)
    suite.wait_for_events()
    void(suite, lamp, reason=PRIVATE)
    suite.client.credit.claw_back(user_id=user, amount=2, reason=PRIVATE)
    assert told(suite, user) == [
        ("compensation", "lamp", 30),
        ("gift", "points", 7),
        ("void", "lamp", -30),
        ("clawback", "", -2),
    ]


def test_an_entry_has_its_words_in_either_language_and_all_else_that_a_screen_shows(suite):
    fair = Fair(suite)
    win = fair.win()
    user = win["user_id"]
    [entry], [stored] = history(suite, user), suite.client.credit.list_entries(user_id=user)
    assert (entry.kind, entry.text, entry.source.id) == ("prize", "Prize: points", win["draw_id"])
    for name in ("id", "amount", "balance", "unit", "campaign", "create_time"):
        assert getattr(entry, name) == getattr(stored, name)
    for language in ("zh", "zh-CN", "ZH_Hans"):
        assert history(suite, user, language=language)[0].text == "抽奖奖品\N{FULLWIDTH COLON}points"
    with invalid("language"):
        history(suite, user, language="fr")
    with frozen(suite, user):
        assert history(suite, user, language="en-GB") == [entry]


def test_check_ins_rebates_reversals_and_shortfalls_name_their_rebate(suite, promotion):
    user = suite.new()
    promotion.put(credit(10), title="Spring bonus", collect_shortfall=True)
    promotion.report(user, request_id="paid")
    suite.client.credit.spend(user_id=user, amount=4)
    suite.client.rebate.reverse_behavior(user_id=user, report_request_id="paid")
    promotion.check_in(user)
    assert told(suite, user) == [
        ("rebate", "Spring bonus", 10),
        ("spend", "", -4),
        ("reversal", "Spring bonus", -6),
        ("check_in", "Spring bonus", 10),
        ("shortfall", "Spring bonus", -4),
    ]


def test_an_exchange_and_its_refund_name_the_sku_or_else_its_activity(suite):
    fair, user = Fair(suite, price=20, title="One draw"), suite.user_with(20)
    order_id = fair.exchange(user).order_id
    fair.api.refund_exchange(user_id=user, order_id=order_id, reason=PRIVATE)
    assert told(suite, user)[1:] == [("exchange", "One draw", -20), ("exchange_refund", "One draw", 20)]
    fair.put(skus=[], title="The wheel")
    suite.client.activity.end_campaign(campaign=fair.id, reason=PRIVATE)
    assert {title for _, title, _ in told(suite, user)[1:]} == {"The wheel"}


def test_a_redemption_and_its_refund_name_the_item_or_else_its_award(suite):
    stall = Stall(suite, {"title": "Nine points", "credit": {"min": 9}})
    order, _ = stall.bought()
    assert told(suite, order["user_id"])[1:] == [
        ("redemption", "Nine points", -50),
        ("bought_credit", "Nine points", 9),
    ]
    stall.put(title="A bargain")
    suite.client.award.cancel_redemption(**order, reason=PRIVATE)
    assert set(told(suite, order["user_id"])[3:]) == {
        ("void", "Nine points", -9),
        ("redemption_refund", "A bargain", 50),
    }


def test_tickets_and_their_refund_name_the_lottery_and_its_prize_names_the_award(suite):
    user = suite.user_with(10)
    called_off, drawn = (Tombola(suite, **PRICE, title=title) for title in ("Summer fair", "Annual party"))
    called_off.enter(user)
    called_off.cancel(PRIVATE)
    suite.work_until(lambda: suite.balance(user))
    drawn.put(tiers=drawn.definition["tiers"][1:])
    drawn.enter(user)
    drawn.draw()
    suite.work_until(lambda: suite.balance(user))
    assert told(suite, user)[1:] == [
        ("tickets", "Summer fair", -10),
        ("tickets_refund", "Summer fair", 10),
        ("tickets", "Annual party", -10),
        ("lottery_prize", "Second", 100),
    ]
    [win] = suite.client.award.list_wins(user_id=user, campaign=drawn.id, prizes_only=True)
    assert win.title == "Second"


def test_credit_from_a_rebates_award_is_a_reward(suite, promotion):
    user = suite.new()
    promotion.offer(title="Lucky five", credit={"min": 5})
    promotion.put({"award_id": promotion.id})
    promotion.report(user)
    suite.work_until(lambda: suite.balance(user))
    assert told(suite, user) == [("rebate", "Lucky five", 5)]


def test_a_packet_is_named_by_its_greeting_until_its_sender_is_erased(suite):
    packet, user = send(suite, 10, 2, greeting="Happy new year", split="SPLIT_EQUAL"), suite.new()
    grab(suite, packet, user)
    suite.client.redpacket.close_packet(packet_id=packet.id)
    for title in ("Happy new year", ""):
        assert told(suite, packet.sender_id)[1:] == [
            ("packet_sent", title, -10),
            ("packet_returned", title, 5),
        ]
        assert told(suite, user) == [("packet_received", title, 5)]
        suite.client.credit.erase_user(user_id=packet.sender_id, reason=PRIVATE)
    [share] = history(suite, user)
    assert (share.text, share.sender_id) == ("Red packet received", packet.sender_id)


def test_a_rain_is_named_by_its_title(suite):
    funder, user = suite.user_with(2), suite.new()
    rain = {"id": suite.new("rain"), "funder_id": funder, "total": 2, "count": 2, "title": "Midnight"}
    grab(suite, suite.client.redpacket.put_rain(rain=rain).rain, user)
    suite.client.redpacket.close_packet(packet_id=rain["id"], reason=PRIVATE)
    assert told(suite, funder)[1:] == [("rain_sent", "Midnight", -2), ("rain_returned", "Midnight", 1)]
    assert told(suite, user) == [("rain_received", "Midnight", 1)]


def test_a_callers_entries_have_its_notes_until_they_are_erased_whatever_source_it_names(suite):
    api, user = suite.client.credit, suite.new()
    api.grant(user_id=user, amount=9, reason="Birthday", source=Source(kind="prize", id="1"))
    api.spend(request_id="tea", user_id=user, amount=5, reason="Tea")
    api.refund(user_id=user, spend_request_id="tea", amount=2, reason="Spilt")
    assert told(suite, user) == [("grant", "Birthday", 9), ("spend", "Tea", -5), ("refund", "Spilt", 2)]
    api.erase_user(user_id=user, reason=PRIVATE)
    assert [each.text for each in history(suite, user)] == ["Received", "Spent", "Refund"]


def test_expiring_credit_shows_its_time_and_its_units_title(suite):
    api, user, unit = suite.client.credit, suite.user_with(1), suite.new("stars")
    api.put_unit(unit={"id": unit, "title": "Stars"})
    expires = to_datetime(suite.clock()) + timedelta(hours=1)
    api.grant(user_id=user, unit=unit, amount=5, expire_time=expires)
    suite.clock.advance(hours=1)
    api.grant(user_id=user, unit=unit, amount=1)
    granted, expired, _ = history(suite, user, unit=unit, page_size=2)
    assert (granted.unit_title, to_datetime(granted.expire_time.ToMicroseconds())) == ("Stars", expires)
    assert (expired.kind, expired.text, expired.amount) == ("expiry", "Expired", -5)
    assert not expired.HasField("expire_time")


@pytest.mark.parametrize("fault", ["failing", "lacking"])
def test_it_answers_without_the_titles_of_a_service_that_is_down_or_older(suite, fault):
    user = Fair(suite).win()["user_id"]
    suite.client.credit.spend(user_id=user, amount=1, reason="Tea")
    with getattr(suite.faults, fault)("DescribeSources"):
        shown = [(each.text, each.incomplete) for each in history(suite, user)]
    assert shown == [("Prize", True), ("Spent: Tea", False)]


def test_a_page_asks_each_service_once(suite):
    fair = Fair(suite, draws=10)
    fair.draw(user := fair.player(), 10)
    with suite.faults.counting("DescribeSources") as calls:
        assert [each.title for each in history(suite, user)] == ["points"] * 10
    assert calls.hits == 1

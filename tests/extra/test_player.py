"""The player's page, copied to a host of its own as an adopter would, and as the demo serves it."""

import re
import shutil
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from aiohttp import web
from playwright.sync_api import expect

from driver.command import ROOT
from tests.conftest import TEST_SETTINGS
from tests.harness.browser import MARKUP, opened, photograph
from tests.harness.demo import kept_demo
from tests.harness.suite import Suite
from windfall.cli.background import Background
from windfall.cli.demo.player import open_the_fair, welcome
from windfall.settings import Settings
from windfall.tokens import Keys
from windfall.web import serving

# The place, in the list of odds, of the slice whose name is nearest to the top of the wheel.
SLICE_AT_THE_POINTER = """() => {
    const tops = [...document.querySelectorAll(".slice")].map((slice) => slice.getBoundingClientRect());
    const middles = tops.map(({top, bottom}) => top + bottom);
    return middles.indexOf(Math.min(...middles));
}"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(ROOT / "examples/player", folder, dirs_exist_ok=True)
    host, site = SimpleNamespace(folder=folder, gateway=""), web.Application()
    site.router.add_static("/", folder)

    async def allow_the_gateway(_, response):
        response.headers["content-security-policy"] = f"default-src 'self'; connect-src {host.gateway}"

    site.on_response_prepare.append(allow_the_gateway)
    with Background() as background:
        server = serving(site, "127.0.0.1:0")
        host.origin = f"http://{background.run(server.__aenter__())}"
        yield host
        background.run(server.__aexit__(None, None, None))


@pytest.fixture(scope="module")
def suite(tmp_path_factory, host):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WINDFALL_CORS_ORIGINS", host.origin)
        settings = Settings(data=tmp_path_factory.mktemp("data"), jwt_secrets=["s" * 32], **TEST_SETTINGS)
    with Suite(settings, gateway=True) as suite:
        suite.clock.jump_to(suite.clock.next("12:00", settings.timezone))  # far from the end of a day
        host.gateway, config = f"http://{suite.nodes[0].web_address}", host.folder / "config.js"
        config.write_text(config.read_text().replace('gateway: ""', f'gateway: "{host.gateway}"'))
        open_the_fair(suite.client)
        yield suite
        suite.assert_clean_audit()


@pytest.fixture
def player(suite):
    user = suite.new()
    packet = welcome(suite.client, user)
    return SimpleNamespace(id=user, packet=packet, token=Keys(suite.settings).sign(user, ["user"], 600))


@pytest.fixture
def playing(browser, suite, host, player):
    @contextmanager
    def playing(screen, query=None, **fragment):
        fragment = {"screen": screen, "token": player.token, "packet": player.packet} | fragment
        fragment = urlencode({name: value for name, value in fragment.items() if value})
        where = {"origin": host.origin, "gateway": host.gateway, "fragment": fragment}
        with opened(browser, suite, "index.html", "phone", **where, **query or {}) as page:
            page.emulate_media(reduced_motion="reduce")
            yield page

    return playing


def go(page, tab):
    page.get_by_role("link", name=tab).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def told(page, words):
    """The dialog says this, and is then dismissed. Gives the amount that it showed."""
    expect(page.locator("dialog[open]")).to_contain_text(words)
    amount = "".join(page.locator("dialog .amount").all_inner_texts())
    page.keyboard.press("Escape")
    return amount


@contextmanager
def losing_replies(page, rpc):
    def lose(route):
        assert route.fetch().ok
        route.abort()

    page.route(f"**/{rpc}", lose)
    yield
    page.unroute(f"**/{rpc}")


def draws_of(suite, player):
    return list(suite.client.activity.list_draws(user_id=player.id, activity_id="lantern-fair"))


def test_a_player_walks_the_whole_journey_with_their_own_token(playing, suite, player):
    with playing("check-in") as page:
        press(page, "Check in")
        assert told(page, "Checked in") == "10 points"
        assert "token" not in page.url
        expect(page.locator("#wallet")).to_have_text("510 points")
        expect(page.locator(".day.done[aria-current]")).to_be_visible()
        photograph(page, "player-check-in")

        go(page, "Packets")
        press(page, "Open")
        shown = told(page, "You got")
        [grab] = suite.client.redpacket.list_grabs(packet_id=player.packet)
        assert shown == f"¥{grab.amount / 100:.2f}"
        expect(page.locator("#wallet")).to_contain_text(shown)

        go(page, "Shop")
        expect(page.locator("#item-fair-teapot")).to_be_disabled()
        page.dblclick("#item-fair-voucher")
        page.get_by_role("button", name="Pay").dblclick()
        told(page, "It's yours")
        assert suite.balance(player.id) == 410

        go(page, "Prizes")
        expect(page.locator("code")).to_have_text(re.compile(r"COFFEE-\d+"))
        press(page, "Claim")
        for label, text in {"Name": MARKUP, "Phone": "13800000000", "Street address": "灯市口 1 号"}.items():
            page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")
        told(page, "Claimed")
        expect(page.locator("li", has_text="Waiting to be shipped")).to_contain_text(MARKUP)
        [win] = [win for win in suite.client.award.list_wins(user_id=player.id) if win.address.street]
        assert (win.award_id, win.address.street) == ("fair-lantern", "灯市口 1 号")
        photograph(page, "player-prizes")

        go(page, "Wheel")
        page.emulate_media(reduced_motion="no-preference")
        page.dblclick("#spin")
        page.wait_for_function("() => document.querySelector('.disc').getAnimations().length")
        page.evaluate("() => document.querySelector('.disc').getAnimations()[0].finish()")
        told(page, re.compile("You won|No luck"))
        expect(page.get_by_text("2 spins left today")).to_be_visible()
        assert len(draws_of(suite, player)) == 1


def test_the_wheel_shows_the_odds_and_stops_at_each_prize_won_by_keyboard_in_chinese(playing, suite, player):
    wheel = suite.client.activity.list_prizes(activity_id="lantern-fair", user_id=player.id).prizes
    with playing("wheel", lang="zh") as page:
        expect(page.locator(".odds b")).to_have_text([prize.rate_now for prize in wheel])
        expect(page.locator(".odds")).to_contain_text("再抽 2 次解锁")
        photograph(page, "player-wheel-zh")
        page.focus("#spin")
        for left in (2, 1, 0):
            expect(page.locator("#spin")).to_be_focused()
            page.keyboard.press("Enter")
            told(page, "中奖")
            expect(page.get_by_text(f"今日还可抽 {left} 次")).to_be_visible()
            last = max(draws_of(suite, player), key=lambda draw: draw.result.draw_number)
            assert wheel[page.evaluate(SLICE_AT_THE_POINTER)].prize_id == last.result.prize_id
        expect(page.locator("#spin")).to_be_disabled()
        page.click("#sku-fair-spin")
        press(page, "确认兑换")
        told(page, "兑换成功")
        expect(page.locator("#spin")).to_be_enabled()


def test_an_item_shows_its_price_in_the_campaigns_own_unit_and_is_not_sold_for_another(
    playing, suite, player
):
    def sell_at(amount):
        prices = [{"unit": "riddle", "amount": amount}, {"unit": "points", "amount": 1}]
        item = {"id": "riddle", "campaign": "lantern-fair", "award_id": "fair-lantern", "prices": prices}
        suite.client.activity.put_item(item=item)

    suite.client.credit.put_unit(unit={"id": "riddle", "title": "灯谜"})
    suite.client.credit.grant(user_id=player.id, amount=5, unit="riddle")
    sell_at(2)
    with playing("shop") as page:
        page.click("#item-riddle")
        expect(page.locator("dialog")).to_contain_text("2 灯谜 + 1 point")
        sell_at(3)
        press(page, "Pay")
        told(page, "The price has changed")
        expect(page.locator("main")).to_contain_text("3 灯谜 + 1 point")
    assert suite.balance(player.id, "riddle") == 5


def test_a_missed_day_is_made_up_for_its_price(playing, suite, player):
    yesterday = suite.clock.now().astimezone(suite.settings.timezone) - timedelta(days=1)
    with playing("check-in") as page:
        if (yesterday + timedelta(days=1)).day == 1:
            press(page, "Previous month")
        page.click(f"[id='{yesterday:%F}']")
        expect(page.locator("dialog")).to_contain_text("It costs 5 points.")
        press(page, "Make up")
        told(page, "Day made up")
        expect(page.locator("#wallet")).to_have_text("505 points")


def test_a_lost_reply_acts_once_after_a_retry_and_after_a_reload(playing, suite, player):
    with playing("shop") as page:
        with losing_replies(page, "Redeem"):
            page.click("#item-fair-voucher")
            press(page, "Pay")
            expect(page.locator("dialog")).to_contain_text("We can't tell if it worked")
        press(page, "Try again")
        told(page, "You paid once")
        assert suite.balance(player.id) == 400

        suite.client.activity.draw(user_id=player.id, activity_id="lantern-fair", count=2)
        go(page, "Wheel")
        with losing_replies(page, "Draw"):
            page.click("#spin")
            told(page, "We can't tell if it worked")
        page.reload()
        expect(page.locator("main")).to_contain_text(re.compile("0 spins left.*got no answer"))
        page.click("#spin")
        told(page, re.compile("You won|No luck"))
        expect(page.locator("#spin")).to_be_disabled()
        assert len(draws_of(suite, player)) == 3


def test_a_frozen_player_is_told_so_and_gets_nothing(playing, suite, player):
    suite.client.credit.freeze_users(user_ids=[player.id], reason="a test")
    with playing("check-in") as page:
        for tab, button in {"Check in": "Check in", "Wheel": "Spin", "Packets": "Open"}.items():
            go(page, tab)
            press(page, button)
            told(page, "Your account is frozen")
        go(page, "Shop")
        expect(page.locator("li", has=page.locator("#item-fair-voucher:disabled"))).to_contain_text("frozen")
    assert (suite.balance(player.id), draws_of(suite, player)) == (500, [])


def test_a_greeting_stays_text_and_the_page_recovers_from_being_offline(playing, suite):
    packet = suite.client.redpacket.send(sender_id=suite.user_with(5), total=5, count=1, greeting=MARKUP)
    with playing("packets", packet=packet.packet.id) as page:
        expect(page.locator(".envelope h2")).to_have_text(MARKUP)
        page.context.set_offline(True)
        expect(page.locator("#notice")).to_have_text("You are offline. This may be out of date.")
        go(page, "Shop")
        expect(page.get_by_role("alert")).to_have_text("You are offline.")
        page.context.set_offline(False)
        expect(page.locator("#item-fair-voucher")).to_be_enabled()


def test_only_a_users_token_from_the_fragment_or_the_app_signs_in(playing, suite, player):
    with playing("prizes", query={"token": player.token}, token=None, user=player.id) as page:
        expect(page.get_by_role("alert")).to_contain_text("to sign in")
        staff = Keys(suite.settings).sign("ops", ["service"], 600)
        for token, words in {staff: "not for a player's account", player.token: "Needs your address"}.items():
            page.evaluate("(token) => { window.windfallToken = async () => token; }", token)
            press(page, "Try again")
            expect(page.locator("main")).to_contain_text(words)


def test_the_address_that_the_demo_prints_has_something_to_do_on_every_screen(browser):
    with kept_demo() as lines:
        origin, fragment = lines["The player"].split("/player/#")
        assert lines["The console"] == f"{origin}/console/"
        with opened(browser, None, "player/", "phone", origin, fragment=fragment) as page:
            press(page, "Check in")
            told(page, "Checked in")
            buttons = {"Wheel": "Spin", "Packets": "Open", "Shop": "Redeem", "Prizes": "Claim"}
            for tab, button in buttons.items():
                go(page, tab)
                expect(page.get_by_role("button", name=button, exact=True).first).to_be_enabled()

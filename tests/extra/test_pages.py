"""The two pages, in headless Chromium. Screenshots go to build/screenshots."""

import re
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from driver.command import ROOT
from localstack import free_port
from localstack.tools import chromium
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.packets import grab, send
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.settings import Settings
from windfall.tokens import Keys

MARKUP = '<img src=x onerror="document.title=1">'
SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
QUIET = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=QUIET.split())


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    with Suite(
        Settings(data=tmp_path_factory.mktemp("data"), jwt_secrets=["k" * 32], **TEST_SETTINGS)
    ) as suite:
        yield suite


@pytest.fixture
def fair(suite):
    fair = Fair(suite, draws=10, stock=40)
    lamp = fair._award(f"{MARKUP}台灯", {"physical": {}})
    fair.odds(
        {"award_id": lamp, "rate": "25%", "stock": 100},
        {"award_id": fair.points, "rate": "rest"},
        milestones=[{"from_draw": 10, "award_ids": [lamp]}],
        pity=[{"within": 50, "award_ids": [lamp]}],
    )
    fair.put(title=f"新春 {MARKUP}", description=f"<b>Ten draws each</b> {'x' * 80}")
    fair.grant("<b>ada</b>")
    fair.draw("<b>ada</b>", 10)
    suite.wait_for_events()
    return fair


@contextmanager
def opened(browser, suite, path, size="desktop", **query):
    """It must raise no error, ask no other host, fit its width, and let no text become markup."""
    origin, faults = f"http://{suite.nodes[0].web_address}", []
    with browser.new_context(viewport=SIZES[size], locale="en-US") as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.goto(f"{origin}/{path}?{urlencode(query)}")
        yield page
        assert page.evaluate("() => document.documentElement.scrollWidth") <= SIZES[size]["width"]
        assert page.locator("img[onerror], #description b, #wins b").count() == 0
    assert faults == []


def sign_in(page, suite, role):
    page.fill("#token", Keys(suite.settings).sign("ann", [role], 600))
    page.click("#login button")


@pytest.mark.parametrize("size", SIZES)
def test_the_public_page_shows_winners_odds_and_the_commitment_in_both_languages(browser, suite, fair, size):
    with opened(browser, suite, "winners", size, activity=fair.id) as page:
        expect(page.locator("h1")).to_have_text(f"新春 {MARKUP}")
        expect(page.locator("#wins .user")).to_have_text(["<b***b>"] * 10)
        expect(page.locator("#odds tr").first).to_have_text(f"{MARKUP}台灯25%25%")
        expect(page.locator("#promises li")).to_have_text(
            [re.compile("From draw 10"), re.compile("within 50")]
        )
        commitment = suite.client.strategy.get_odds(strategy_id=fair.id).commitment
        expect(page.locator("#commitment")).to_have_text(commitment)
        fair.win()
        expect(page.locator("#wins li")).to_have_count(11)
        expect(page.locator("#wins .user").first).to_have_text(re.compile("^us"))
        page.click("#language")
        expect(page.locator("h2")).to_have_text(["最新中奖", "当前概率", "种子承诺"])
        page.screenshot(path=ROOT / f"build/screenshots/winners-{size}.png", full_page=True)
    with opened(browser, suite, "winners", size, activity=MARKUP, lang="zh") as page:
        expect(page.locator("h1")).to_have_text("活动不存在")


@pytest.mark.parametrize("size", SIZES)
def test_the_board_asks_for_an_operators_token_and_shows_every_part(browser, suite, fair, size):
    grab(suite, send(suite, 5, 1))
    poison = Envelope(id=suite.new("event"), type=DrawFinished.DESCRIPTOR.full_name, key=MARKUP, data=b"\xff")
    suite.run(suite.nodes[0].consumers["award"].deliver([poison]))
    with suite.toggled(degrade__send="on"), opened(browser, suite, "board", size, activity=fair.id) as page:
        sign_in(page, suite, "service")
        expect(page.locator("#refusal")).to_contain_text("admin, support")
        expect(page.locator("main")).to_be_hidden()
        sign_in(page, suite, "admin")
        expect(page.locator("#activity option:checked")).to_have_text(f"新春 {MARKUP}")
        expect(page.locator("#totals b").nth(1)).to_have_text("10")
        expect(page.locator("#traffic rect.draws")).to_have_count(1)
        expect(page.locator("#traffic rect.grabs").first).to_be_visible()
        lamp = suite.client.strategy.get_odds(strategy_id=fair.id, observe=True).prizes[0]
        expect(page.locator("#odds tr").nth(1).locator("td")).to_have_text(
            [f"{MARKUP}台灯", "25%", f"{lamp.observed.picked / 9 * 100:.3g}%", str(lamp.observed.won)]
        )
        expect(page.locator(".stock")).to_contain_text([f"{lamp.stock_left} of 100", "39 of 40"])
        expect(page.locator("#toggles .set")).to_have_text("degrade.sendon")
        expect(page.locator(".letter", has_text=poison.id)).to_contain_text(
            f"award: DrawFinished for {MARKUP}"
        )
        page.screenshot(path=ROOT / f"build/screenshots/board-{size}.png", full_page=True)
        fair.win()
        expect(page.locator("#totals b").nth(1)).to_have_text("11")


def test_only_the_public_page_can_be_embedded(browser, suite, fair, tmp_path):
    origin, host = f"http://{suite.nodes[0].web_address}", tmp_path / "host.html"
    host.write_text(
        f'<iframe src="{origin}/winners?activity={fair.id}"></iframe><iframe src="{origin}/board"></iframe>'
    )
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(host.as_uri())
        expect(page.frame_locator("iframe").first.locator("#wins li")).to_have_count(10)
        assert page.frames[2].locator("#login").count() == 0


def test_both_pages_come_back_after_a_restart_and_repeat_no_win(browser, tmp_path):
    settings = Settings(data=tmp_path, **TEST_SETTINGS | {"web_listen": f"127.0.0.1:{free_port()}"})
    with Suite(settings) as first:
        (fair := Fair(first)).win()
        with (
            opened(browser, first, "winners", activity=fair.id) as winners,
            opened(browser, first, "board") as board,
        ):
            expect(winners.locator("#wins li")).to_have_count(1)
            expect(board.locator("#status")).to_have_text("Live")
            first.close()
            for page in (winners, board):
                expect(page.locator("#status")).to_have_text("Reconnecting…")
            with Suite(settings, seed=1) as second:
                second.client.activity.grant_draws(user_id="later", sku_id=fair.sku)
                second.client.activity.draw(user_id="later", activity_id=fair.id)
                expect(winners.locator("#status")).to_have_text("Live")
                expect(winners.locator("#wins .user")).to_have_text(["l***r", re.compile("^u")])
                expect(board.locator("#totals b").nth(1)).to_have_text("2")

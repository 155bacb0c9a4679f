"""The two pages, in headless Chromium. Screenshots go to build/screenshots.

The tests that ask for `served` use `windfall serve` on the real stack. The rest use an embedded suite.
"""

import itertools
import re
import signal
from datetime import timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from driver.settings import settings_from
from localstack import free_port
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, eventually
from tests.harness.activities import Fair
from tests.harness.browser import MARKUP, SIZES, in_console, lose_next_reply, opened, photograph
from tests.harness.lottery import Tombola
from tests.harness.packets import grab, send
from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_CLOSED, ACTIVITY_STATE_DRAFT
from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.client import Client
from windfall.errors import Unavailable
from windfall.query.index import index_of
from windfall.settings import Settings
from windfall.tokens import Keys

SECRET = "k" * 32


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("data"), jwt_secrets=[SECRET], **TEST_SETTINGS)
    with pytest.MonkeyPatch.context() as patch, Suite(settings) as suite:
        patch.setattr("windfall.query.cache.TTL_SECONDS", 0.05)
        yield suite


@pytest.fixture(scope="module")
def served(stack):
    """Two processes of each service, with keys, and as much of a Suite as a Fair needs."""
    env, ids = {"WINDFALL_NAMESPACE": "pages", "WINDFALL_JWT_SECRETS": SECRET}, itertools.count()
    with stack.serve(replicas=2, env=env, gateway=True) as deployment:
        settings = settings_from(deployment.env)
        token = Keys(settings).sign("tests", ["admin", "service"], 3600)
        with Client(deployment.target, token=token, timeout=30) as client:
            yield SimpleNamespace(
                deployment=deployment,
                settings=settings,
                client=client,
                new=lambda name="user": f"{name}-{next(ids)}",
            )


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


def sign_in(page, suite, role):
    page.fill("#token", Keys(suite.settings).sign("ann", [role], 600))
    page.click("#login button")


def shows(page, selector, texts):
    """Makes the page read again, as it does when its tab comes to the front, until it shows these texts."""

    def check():
        if page.locator(selector).all_text_contents() == texts:
            return True
        with page.expect_response(re.compile("/api/(raffle|board)")):
            page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
        return False

    try:
        eventually(check, 30)
    finally:
        assert page.locator(selector).all_text_contents() == texts


def spend_a_budget(suite):
    """A prize of 10 points at 50%, with a pity, whose budget of 20 has been won."""
    fair = Fair(suite, draws=10)
    ten = fair._award("Ten", {"credit": {"min": 10, "max": 10}})
    prizes = [{"award_id": ten, "rate": "50%"}, {"award_id": fair.thanks, "rate": "rest"}]
    pity = [{"within": 3, "award_ids": [ten]}]
    suite.client.strategy.put_strategy(
        strategy={"id": fair.id, "prizes": prizes, "pity": pity, "fallback_award_id": fair.thanks}
    )
    suite.client.credit.put_budget(budget={"campaign": fair.id, "total": 20})
    assert fair.won(fair.player(), 10).count("Ten") == 2
    return fair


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
        photograph(page, f"winners-{size}")
    with opened(browser, suite, "winners", size, activity=MARKUP, lang="zh") as page:
        expect(page.locator("h1")).to_have_text("活动不存在")


def test_a_voided_win_and_an_erased_user_leave_the_open_page(browser, suite):
    fair = Fair(suite)
    voided, erased = fair.win(), fair.win()
    with opened(browser, suite, "winners", activity=fair.id) as page:
        expect(page.locator("#wins li")).to_have_count(2)
        suite.client.award.void_win(**voided, reason="a cheat")
        suite.work_until(lambda: page.locator("#wins li").count() == 1)
        suite.client.credit.erase_user(user_id=erased["user_id"], reason="they asked")
        suite.work_until(lambda: page.locator("#wins li").count() == 0)
        expect(page.get_by_text("Nobody has won yet.")).to_be_visible()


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
        expect(page.locator("#activity option:checked")).to_have_text(f"新春 {MARKUP} ({fair.id})")
        expect(page.locator("#totals b").nth(1)).to_have_text("10")
        expect(page.locator("#traffic rect.draws")).to_have_count(1)
        expect(page.locator("#traffic rect.grabs").first).to_be_visible()
        lamp = suite.client.strategy.get_odds(strategy_id=fair.id, observe=True).prizes[0]
        observed = f"{lamp.observed.picked / 9 * 100:.4g}%"
        expect(page.locator("#odds tr").nth(1).locator("td")).to_have_text(
            [f"{MARKUP}台灯", "25%", "25%", observed, str(lamp.observed.won)]
        )
        expect(page.locator(".stock")).to_contain_text([f"{lamp.stock_left} of 100", "39 of 40"])
        expect(page.locator("#toggles .set")).to_have_text("degrade.sendon")
        expect(page.locator(".letter", has_text=poison.id)).to_contain_text(
            f"award: DrawFinished for {MARKUP}"
        )
        photograph(page, f"board-{size}")
        fair.win()
        expect(page.locator("#totals b").nth(1)).to_have_text("11")


def test_the_public_page_says_why_there_are_no_draws_and_shows_no_prize_before_the_start(browser, suite):
    fair, now, hour = Fair(suite), suite.clock.now(), timedelta(hours=1)
    fair.only_lamps(), fair.put(begin_time=now + hour)
    with opened(browser, suite, "winners", "phone", activity=fair.id) as page:

        def says(status, rates_now):
            shows(page, "#status, #odds td:last-child", [status, *rates_now])

        for state, status in ((None, "Not begun"), (ACTIVITY_STATE_CLOSED, "Closed")):
            fair.put(begin_time=now + hour, state=state), says(status, [])
            assert "lamp" not in page.request.get(page.url.replace("winners", "api/raffle")).text()
            expect(page.locator("h2:visible")).to_have_text(["The seed's commitment"])
            photograph(page, f"winners-{status.lower().replace(' ', '-')}")
        fair.put(), says("Live", ["100%"])
        with suite.toggled(degrade__draw="on"):
            says("Unavailable for now", ["0%"])
        fair.api.pause_activity(activity_id=fair.id), says("Paused", ["0%"])
        fair.api.resume_activity(activity_id=fair.id)
        fair.put(draw_cap=1), fair.win(), says("All draws taken", ["0%"])
        fair.put(end_time=now - hour, description="Soon a draft"), says("Ended", ["0%"])
        page.click("#language")
        expect(page.locator("#state")).to_have_text("活动已结束。")
        fair.put(state=ACTIVITY_STATE_DRAFT)
        shows(page, "h1, #description, #state, h2:visible", ["活动不存在", "", ""])


def test_rates_fit_a_phone_and_only_a_certainty_is_shown_as_one(browser, suite):
    fair = Fair(suite)
    with opened(browser, suite, "winners", "phone", activity=fair.id) as page:
        for weights, rates in [
            ((1, 2), ["33.33%", "66.67%"]),
            ((4, 9996), ["0.04%", "99.96%"]),
            ((1, 299_999), ["0.000333%", "99.999667%"]),
            ((1, 10**15 - 3), ["<0.000001%", ">99.999999%"]),
        ]:
            fair.odds(
                *(
                    {"award_id": a, "weight": w}
                    for a, w in zip((fair.lamp, fair.points), weights, strict=True)
                )
            )
            shows(page, "#odds td:last-child", rates)
        with opened(browser, suite, "board", "phone", activity=fair.id) as board:
            sign_in(board, suite, "support")
            expect(board.locator("#odds td:nth-child(2)")).to_have_text([*rates, "0%"])


@pytest.mark.parametrize("selector", ["#commitment", "#odds td", "#wins .prize"])
def test_a_refresh_keeps_the_readers_selection(browser, suite, selector):
    fair = Fair(suite, draws=60)
    fair.win()
    with opened(browser, suite, "winners", activity=fair.id) as page:
        expect(page.locator("#odds td").first).to_have_text("points")
        page.locator(selector).first.click(click_count=3)
        assert (selected := page.evaluate("() => getSelection().toString()")).strip()
        fair.draw(fair.player(), 60), fair.api.pause_activity(activity_id=fair.id)
        shows(page, "#odds td:last-child", ["0%"])
        expect(page.locator("#wins li")).to_have_count(51 if "wins" in selector else 50)
        assert page.evaluate("() => getSelection().toString()") == selected


def test_with_the_index_down_the_public_page_does_not_say_that_nobody_has_won(browser, suite, monkeypatch):
    async def search(*_):
        raise Unavailable("the index is unavailable")

    monkeypatch.setattr(index_of(suite.app("query")), "search", search)
    with opened(browser, suite, "winners", activity=Fair(suite).id) as page:
        expect(page.locator("#none")).to_have_text("Earlier winners can't be shown just now.")
        monkeypatch.undo()
        expect(page.locator("#none")).to_have_text("Nobody has won yet.")


def test_the_board_shows_the_chosen_activitys_own_numbers(browser, suite):
    fair, other, zone = Fair(suite, draws=9), suite.new("other"), ZoneInfo("Pacific/Kiritimati")
    fair.put(timezone=zone.key)
    fair.api.put_activity(activity={"id": other, "strategy_id": fair.id, "free_per_day": 4})
    fair.only(physical={}), fair.draw(user := fair.player(), 2)
    fair.only_lamps(stock=40, release={"begin_time": suite.clock.now() - timedelta(hours=1), "daily": [3]})
    assert fair.won(user, 7) == ["lamp"] * 3 + ["points"] * 4
    fair.api.draw(user_id=user, activity_id=other, count=4), suite.wait_for_events()
    with opened(browser, suite, "board", activity=fair.id, span="30d") as page:
        sign_in(page, suite, "support")
        expect(page.locator("#odds td:first-child")).to_have_text(
            ["lampMore to come later", "points", "thanks", re.compile(r"^prize-\d+Won earlier")]
        )
        expect(page.locator("#odds td:nth-child(3)")).to_have_text(["0%", "100%", "0%", "–"])
        expect(page.locator("#odds td:last-child")).to_have_text(["3", "4", "0", "2"])
        expect(page.locator("#stock")).to_contain_text("37 of 403 released so far, and 0 of those left.")
        expect(page.locator("#stock")).to_contain_text(f"shared with {other}")
        expect(page.locator("#traffic")).to_contain_text(zone.key)
        today = f"{suite.clock.now().astimezone(zone):%b %d}"
        assert page.locator("rect.draws title").last.text_content().startswith(today)
        photograph(page, "board-released")

        page.context.set_offline(True)
        page.select_option("#activity", other)
        expect(page.locator("#status")).to_have_text("Reconnecting…")
        assert not re.search(
            r"\d", "".join(page.locator("#totals, #odds, #stock, #traffic").all_inner_texts())
        )
        page.context.set_offline(False)
        shows(page, "#odds td:last-child", ["0", "4", "0"])
    with opened(browser, suite, "board", activity="a-slip") as page:
        sign_in(page, suite, "support")
        expect(page.locator("#notice")).to_contain_text("There is no activity “a-slip”")
        expect(page.locator("#totals")).to_be_hidden()


def test_the_board_survives_a_long_paste_and_signs_out(browser, suite, fair):
    with opened(browser, suite, "board", activity=fair.id) as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.click("#token")
        page.evaluate("() => navigator.clipboard.writeText('x'.repeat(6_000_000))")
        page.keyboard.press("Control+V")
        expect(page.locator("#refusal")).to_contain_text("too long")
        for text, refusal in [
            ("令牌 abc", "characters"),
            ("x" * 8001, "too long"),
            ("x" * 8000, "not a JWT"),
        ]:
            page.fill("#token", text), page.click("#login button")
            expect(page.locator("#refusal")).to_contain_text(refusal)
        sign_in(page, suite, "admin")
        expect(page.locator("#status")).to_have_text("Live")
        page.click("#logout")
        assert "新春" not in page.content() and "台灯" not in page.content()
        page.reload()
        expect(page.locator("#login")).to_be_visible()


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
        with opened(browser, first, "board") as board:
            expect(board.locator("#notice")).to_contain_text("windfall apply")
            photograph(board, "board-empty")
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
                expect(page.get_by_role("alert")).to_contain_text("out of date")
            with Suite(settings, seed=1) as second:
                second.client.activity.grant_draws(user_id="later", sku_id=fair.sku)
                second.client.activity.draw(user_id="later", activity_id=fair.id)
                expect(winners.locator("#status")).to_have_text("Live")
                expect(winners.locator("#wins .user")).to_have_text(["l***r", re.compile("^u")])
                expect(board.locator("#totals b").nth(1)).to_have_text("2")


@pytest.mark.alone
def test_two_replicas_with_keys_show_a_spent_budget_and_a_revealed_seed(browser, served):
    fair, strategy = spend_a_budget(served), served.client.strategy
    strategy.retire_version(strategy_id=fair.id, version=2)
    seed = strategy.reveal_seed(strategy_id=fair.id, version=2).version.seed
    for origin, size in zip(served.deployment.pages, SIZES, strict=True):
        with opened(browser, served, "winners", size, origin, activity=fair.id) as page:
            expect(page.locator("#odds tr")).to_have_text(["TenThe budget is used up50%0%", "thanks50%100%"])
            expect(page.locator("#promises li")).to_have_count(0)
            expect(page.locator("#wins .prize")).to_have_text(["Ten10 points"] * 2)
            expect(page.locator("#seeds code").first).to_have_text(seed)
            photograph(page, f"winners-spent-{size}")
        with opened(browser, served, "board", size, origin, activity=fair.id) as page:
            sign_in(page, served, "support")
            expect(page.locator("#odds td:nth-child(3)")).to_have_text(["0%", "100%"])
            expect(page.locator("#odds td:last-child")).to_have_text(["2", "8"])
            expect(page.locator("#odds li")).to_have_text(["The guarantee of Ten is not promised now."])
            expect(page.locator("#budgets")).to_contain_text("0 points of 20 points")
            photograph(page, f"board-spent-{size}")


@pytest.mark.alone
def test_the_console_on_the_gateway_compensates_once_and_logs_who_did(browser, served):
    fair, origin = Fair(served), f"http://{served.deployment.gateway_address}"
    fair.only_lamps()
    fair.draw(user := fair.player())
    eventually(lambda: list(served.client.award.list_wins(user_id=user)))
    with in_console(browser, served, "user", origin=origin, id=user) as page:
        page.get_by_role("button", name="Compensate").first.click()
        page.fill("[name=amount]", "80")
        page.fill("[name=reason]", "the lamps are gone")
        lose_next_reply(page, "CompensateWin")
        page.keyboard.press("Enter")
        page.locator("dialog").get_by_role("button", name="Try again").click()
        expect(page.locator("main")).to_contain_text("They were paid 80 points in its place")
        page.locator("main").get_by_role("link", name="Operators' log").click()
        expect(page.locator("tbody tr")).to_have_text([re.compile("opscompensate winthe lamps are gone")])
    assert eventually(lambda: served.client.credit.get_balance(user_id=user).balance) == 80


@pytest.mark.alone
def test_with_a_service_down_both_pages_say_so_and_then_recover(browser, stack, served):
    fair, origin, names = Fair(served), served.deployment.pages[0], served.deployment.names["strategy"]
    odds = {"id": fair.id, "prizes": [{"award_id": fair.lamp, "rate": "100%"}]}
    served.client.strategy.put_strategy(strategy=odds | {"blacklist_award_id": fair.points})
    cheat, winner = fair.player(), fair.player()
    served.client.strategy.update_blacklist(strategy_id=fair.id, add_user_ids=[cheat])
    assert fair.won(cheat) + fair.won(winner) == ["points", "lamp"]
    stack.signal(names[0], signal.SIGKILL)
    with opened(browser, served, "winners", "phone", origin, activity=fair.id) as before:
        expect(before.locator("#odds tr")).to_have_text(["lamp100%100%"])  # from the other replica
        stack.signal(names[1], signal.SIGKILL)
        with (
            opened(browser, served, "board", "desktop", origin, activity=fair.id) as board,
            opened(browser, served, "winners", "phone", origin, activity=fair.id) as during,
        ):
            sign_in(board, served, "admin")
            expect(board.locator("#odds > .problem")).not_to_be_empty()
            expect(board.locator("#totals b").nth(1)).to_have_text("2")
            expect(before.locator("#outage")).to_contain_text("can't be reached")
            during.reload()  # now that no replica's cache can have the odds
            expect(during.locator("#outage")).to_contain_text("can't be reached")
            expect(during.locator("#wins .prize")).to_have_text(["lamp"])
            photograph(board, "board-outage"), photograph(before, "winners-outage")
            stack.start(names[0])
            expect(board.locator("#odds td:last-child")).to_have_text(["1", "1"])
            for page in (before, during):
                expect(page.locator("#status, #outage, #odds tr")).to_have_text(["Live", "", "lamp100%100%"])


def test_the_public_page_shows_each_segments_odds_and_the_featured_prize(browser, suite):
    fair = Fair(suite)
    prizes = [{"award_id": fair.lamp, "rate": "40%"}, {"award_id": fair.points, "rate": "rest"}]
    pity = {"within": 5, "award_ids": [fair.lamp, fair.points], "featured_award_ids": [fair.lamp]}
    suite.client.strategy.put_strategy(strategy={"id": f"{fair.id}-vip", "prizes": prizes, "pity": [pity]})
    fair.put(segment_odds=[{"segment": MARKUP, "strategy_id": f"{fair.id}-vip"}])
    with opened(browser, suite, "winners", "phone", activity=fair.id) as page:
        expect(page.locator("#odds tr")).to_have_text(["points100%100%"])
        page.get_by_label("Odds for").select_option(MARKUP)
        for _ in ("chosen", "reloaded"):
            expect(page.locator("#odds tr")).to_have_text(["lamp40%40%", "points60%60%"])
            expect(page.locator("#promises")).to_contain_text("If it is not lamp, your next one is.")
            photograph(page, "winners-segment")
            page.reload()


@pytest.mark.parametrize("size", SIZES)
def test_the_lottery_page_shows_each_tier_as_it_is_drawn(browser, suite, size):
    lottery = Tombola(suite, title=f"年会 {MARKUP}")
    lottery.invite(4)
    lottery.draw("second")
    suite.wait_for_events()
    lottery.replace(lottery.winners()[0].user_id)
    with opened(browser, suite, "lottery", size, id=lottery.id) as page:
        expect(page.locator("#status")).to_have_text("Being drawn")
        expect(page.locator(".tier .quiet")).to_have_text(["Not drawn yet.", ""])
        expect(page.locator(".tier tr")).to_contain_text(["Absent, and replaced", "100 points", "100 points"])
        seed = lottery.draw().seed
        expect(page.locator("dd").last).to_have_text(seed)
        page.click("#language")
        expect(page.locator("#status")).to_have_text("已开奖")
        photograph(page, f"lottery-{size}")

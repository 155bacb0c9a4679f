"""The console's frame, and its pages for support, fulfilment, finance and whoever is on call, in Chromium."""

import csv
import re
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.browser import MARKUP, calls_to, in_console, lose_next_reply, opened, photograph
from tests.harness.operating import (
    ADDRESS,
    claimed_win,
    command,
    freeze,
    get_win,
    logged,
    recover,
    unfreeze,
    void,
)
from tests.harness.shop import Stall
from tests.scenario.rebates import Promotion
from windfall.api.award.v1 import award_pb2 as award
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.api.redpacket.v1.events_pb2 import PacketClosed
from windfall.cli.console.staff.merging import PAGE_SIZE
from windfall.cli.console.staff.shipping import MAX_PARCELS
from windfall.errors import Degraded, Unavailable
from windfall.events.consumer import _store_dead_letters
from windfall.settings import Settings
from windfall.tokens import Keys

CODE = "SECRET-CODE-1"
A_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d GMT\+8")


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    chosen = {"jwt_secrets": ["k" * 32], "timezone": "Asia/Shanghai"}
    with Suite(
        Settings(data=tmp_path_factory.mktemp("data"), **TEST_SETTINGS | chosen), gateway=True
    ) as suite:
        yield suite


@pytest.fixture(scope="module")
def customer(suite):
    """A user with something of every kind."""
    fair, user = Fair(suite, draws=4, price=30), suite.user_with(1000)
    fair.exchange(user)
    awards = {
        "谢谢参与": {"nothing": {}},
        "红包": {"credit": {"min": 4500, "unit": "CNY"}},
        "视频会员": {"code": {}},
        f"台灯 {MARKUP}": {"physical": {}},
    }
    for title, terms in awards.items():
        award_id = fair.only(**terms)
        suite.client.award.put_award(award=award.Award(id=award_id, title=title, **terms))
        fair.odds({"award_id": award_id, "rate": "100%"})
        if "code" in terms:
            suite.client.award.add_codes(award_id=award_id, codes=[CODE])
        fair.draw(user)
    Stall(suite).redeem(user)
    promotion = Promotion(suite)
    promotion.put({"credit": {"amount": 10}})
    promotion.check_in(user)
    suite.work_until(lambda: any(win.code for win in suite.client.award.list_wins(user_id=user)))
    suite.wait_for_events()
    return user


@pytest.fixture
def lamps(suite):
    fair = Fair(suite)
    fair.only_lamps()
    return fair


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title))


def agree(page, verb, reason="a ticket"):
    dialog = page.locator("dialog")
    dialog.locator("[name=reason]").fill(reason)
    press(dialog, verb)


def loaded(page):
    expect(page.locator(".loading")).to_have_count(0)
    return page


def downloaded(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.suggested_filename, started.value.path().read_bytes()


def choose(page, name, content):
    page.set_input_files("[type=file]", {"name": name, "mimeType": "text/plain", "buffer": content})
    press(page, "Check the sheet")


def actions(suite, **filters):
    return [action for action, *_ in logged(suite, **filters) if action != "read address"]


def test_signing_in_takes_a_token_of_the_staff_and_keeps_the_address(browser, suite):
    keys = Keys(suite.settings)
    with opened(browser, suite, "console/frozen", "phone", user="nobody") as page:
        expect(page.get_by_label("Token")).to_be_focused()
        photograph(page, "console-sign-in")
        for token, refusal in [
            ("not a token", "That is not a token"),
            ("a.b.c", "The token is not valid"),
            (keys.sign("ann", ["user"], 600), "Your role may not do this"),
        ]:
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator(".notice")).to_contain_text(refusal)
        page.get_by_label("Token").fill(f"Bearer {keys.sign('ann', ['support'], 600)}")
        page.keyboard.press("Enter")
        expect(page.locator(".empty")).to_have_text("nobody is not frozen.")

        press(page, "中文")
        expect(page.locator(".empty")).to_have_text("nobody 未被冻结。")
        page.reload()
        expect(page).to_have_title("冻结名单 · Windfall")
        press(page, "退出")
        expect(page.get_by_label("令牌")).to_be_visible()
        assert page.evaluate("() => sessionStorage.length") == 0


def test_a_token_that_stops_working_leads_back_to_signing_in(browser, suite):
    with in_console(browser, suite, "no-such-page") as page:
        expect(page.locator(".empty")).to_have_text("There is no such page.")
        page.evaluate("() => sessionStorage.setItem('windfall-token', 'a.b.c')")
        follow(page, "Toggles")
        expect(page.locator(".sign-in")).to_contain_text("The token is not valid, or has expired.")


def test_each_role_is_offered_only_what_it_may_do(browser, suite, customer):
    with in_console(browser, suite, "", "fulfilment") as page:
        expect(page.locator("aside nav a")).to_have_text(["Shipping"])
        expect(page).to_have_url(re.compile("/console/shipping$"))
        page.goto(page.url.replace("shipping", f"user?id={customer}"))
        expect(page.locator(".empty")).to_have_text("Your role may not see this page.")
        token = Keys(suite.settings).sign("wei", ["fulfilment"], 600)
        for name in ("timeline", "undelivered", "statement", "statement_file", "log", "dead_letters"):
            address = page.url.partition("user?")[0] + f"api/{name}"
            assert (
                page.request.post(address, data={}, headers={"authorization": f"Bearer {token}"}).status
                == 403
            )

    with in_console(browser, suite, "user", "support", id=customer) as page:
        expect(card(page, "Timeline")).to_contain_text("台灯")
        expect(loaded(page).locator("main button")).to_have_count(0)
        for view, buttons in {
            "Frozen users": ["Show"],
            "Shipping": ["Show", "Download .xlsx", "Download .csv"],
            "Toggles": [],
        }.items():
            follow(page, view)
            expect(page.locator("h1")).to_have_text(view)
            expect(loaded(page).locator("main button")).to_have_text(buttons)


def test_a_suite_with_no_keys_asks_for_no_token(browser, tmp_path):
    with (
        Suite(Settings(data=tmp_path, **TEST_SETTINGS), gateway=True) as suite,
        in_console(browser, suite, "frozen") as page,
    ):
        press(page, "Freeze a user")
        page.locator("dialog").get_by_label("User ID").fill(" ada ")
        agree(page, "Freeze")
        expect(page.locator("tbody tr")).to_contain_text(re.compile("^ada.*consolea ticket"))


def test_the_timeline_says_where_each_prize_is_and_hides_codes(browser, suite, customer):
    with in_console(browser, suite, "users") as page:
        replies = []
        page.on("response", lambda reply: replies.append(reply))
        expect(page.get_by_label("User ID")).to_be_focused()
        page.keyboard.type(f"{customer}\n")
        timeline = card(page, "Timeline")
        for words in [
            "Checked in",
            "10 points: given.",
            "Shop order: stall",
            "Bought in the shop",
            f"台灯 {MARKUP}",
            "They must give an address before",
            "Its code is in their list of prizes. It is hidden here.",
            "+¥45.00",
            "Drew, and won nothing (谢谢参与)",
            "Buying draws × 4",
            "Price: 30 points.",
        ]:
            expect(timeline).to_contain_text(words)
        times = timeline.locator("time").all_text_contents()
        assert times == sorted(times, reverse=True)
        assert all(map(A_TIME.fullmatch, times))
        expect(card(page, "Not delivered yet").locator(".badge")).to_have_text(["Needs an address"] * 2)
        expect(card(page, "Credit").locator("li")).to_have_text(["¥45.00", "930 points"])
        photograph(loaded(page), "console-user")

        card(page, "Draws").get_by_role("link").click()
        draws = card(page, "Draws in").locator(".event")
        expect(draws).to_have_count(4)
        draws.first.locator("summary").click()
        expect(draws.first).to_contain_text("The ordinary odds picked")
        loaded(page)
        assert not any(CODE in reply.text() for reply in replies if reply.request.method == "POST")


def test_a_long_timeline_pages_without_loss_and_reads_only_a_page_of_each_list(browser, suite):
    fair = Fair(suite, draws=40)
    user = fair.player()
    fair.draw(user, 40)  # their wins have one time, and so may their entries
    suite.wait_for_events()
    with in_console(browser, suite, "user", "support", id=user) as page:
        timeline, seen = card(page, "Timeline"), []
        for count in (PAGE_SIZE, PAGE_SIZE, PAGE_SIZE):
            expect(loaded(page).locator(".event")).to_have_count(count)
            seen += timeline.locator(".event footer").all_text_contents()
            suite.client.credit.grant(user_id=user, amount=1)  # which is for the first page
            with suite.faults.counting("ListHistory") as reads:
                follow(page, "Next page")
                loaded(page)
            assert reads.hits <= 3
        page.reload()
        expect(timeline.locator(".event")).to_have_count(81 - 3 * PAGE_SIZE)
        assert len({*seen, *timeline.locator(".event footer").all_text_contents()}) == 81
        expect(page.get_by_text("Next page")).to_have_count(0)

        page.goto(page.url.replace("page=", "page=x"))
        expect(page.get_by_role("alert")).to_contain_text("is not a page of this list")
        follow(page, "First page")
        expect(timeline.locator(".event")).to_have_count(PAGE_SIZE)


def test_an_outage_is_never_shown_as_an_empty_history(browser, suite, customer):
    with suite.faults.failing("ListWins"), in_console(browser, suite, "user", id=customer) as page:
        expect(card(page, "Timeline")).to_contain_text("These could not be read: Prizes.")
        expect(card(page, "Timeline")).to_contain_text("Checked in")
        expect(card(page, "Not delivered yet")).to_contain_text("The service did not answer.")
        follow(page, "Prizes")
        expect(card(page, "Timeline").get_by_role("alert")).to_have_text(
            "The service did not answer.Try again"
        )
        assert "127.0.0.1" not in loaded(page).locator("main").inner_text()


def test_a_draw_that_is_cut_short_shows_as_such_until_it_is_finished(browser, suite):
    fair = Fair(suite)
    fair.only_limited()
    user = fair.player()
    with in_console(browser, suite, "user", "support", id=user) as page:
        owed = card(page, "Not delivered yet")
        expect(owed).to_contain_text("No prize is waiting")
        with suite.faults.failing("BatchRoll"):
            with pytest.raises(Unavailable):
                fair.draw(user)
            page.reload()
            expect(owed.locator(".badge")).to_have_text("Not finished yet")
        recover(suite, lambda: suite.balance(user))
        page.reload()
        expect(owed).to_contain_text("No prize is waiting")


def test_a_compensation_is_paid_once_despite_a_double_click_and_a_lost_reply(browser, suite, lamps):
    win = lamps.win()
    with in_console(browser, suite, "user", id=win["user_id"]) as page:
        calls, dialog = calls_to(page, "CompensateWin"), page.locator("dialog")
        page.get_by_role("button", name="Compensate").first.dblclick()
        dialog.get_by_label("Amount").fill("45.5")
        agree(page, "Compensate")
        expect(dialog.get_by_role("alert")).to_contain_text("Write the amount like 100.")
        dialog.get_by_label("Unit").select_option("CNY")
        expect(dialog).to_contain_text("This pays ¥45.50")
        photograph(page, "console-compensate")

        lose_next_reply(page, "CompensateWin")
        dialog.get_by_role("button", name="Compensate").dblclick()
        expect(dialog).to_contain_text("It may have taken effect.")
        expect(dialog.get_by_label("Amount")).to_be_disabled()
        assert len(calls) == 1
        with suite.faults.holding("CompensateWin") as held:
            page.keyboard.press("Enter")
            held.wait_until_hit()
            for key in ("Enter", "Escape", "Escape"):
                page.keyboard.press(key)
            expect(dialog).to_be_visible()
        expect(page.locator(".toast")).to_contain_text("Paid ¥45.50.")
        expect(card(page, "Timeline")).to_contain_text("They were paid ¥45.50 in its place")
    assert calls == [calls[0]] * 2
    suite.wait_for_events()
    assert suite.balance(win["user_id"], "CNY") == 4550
    assert actions(suite, user_id=win["user_id"], actor="ops") == ["compensate win"]


def test_an_expired_prize_is_found_retried_and_voided(browser, suite):
    fair = Fair(suite)
    fair.only(physical={"claim_within": {"seconds": 100}})
    win = fair.win()
    suite.clock.advance(seconds=101)
    suite.work_until(lambda: get_win(suite, win).state == award.WIN_STATE_EXPIRED)
    with in_console(browser, suite, "users", state="expired") as page:
        follow(page, win["user_id"])
        press(page, "Retry")
        agree(page, "Retry")
        expect(card(page, "Timeline")).to_contain_text("Needs an address")

        press(page, "Compensate")
        page.get_by_label("Amount").fill("5")
        void(suite, win)  # someone else is first
        agree(page, "Compensate")
        expect(page.get_by_role("alert")).to_contain_text("The prize's state does not allow this.")
        press(page, "Cancel")

        credit = Fair(suite)
        credit.only(credit={"min": 70})
        paid = credit.win()
        suite.client.credit.spend(user_id=paid["user_id"], amount=20)
        page.goto(page.url.replace(win["user_id"], paid["user_id"]))
        press(page, "Void")
        expect(page.locator("dialog")).to_contain_text("This takes back 70 points")
        agree(page, "Void", reason=" ")
        assert get_win(suite, paid).state == award.WIN_STATE_DELIVERED
        agree(page, "Void")
        expect(card(page, "Timeline")).to_contain_text(
            "Taken back: 50 points. Their balance was 20 points short."
        )


def test_a_prize_that_was_shipped_since_the_page_showed_it_is_not_voided(browser, suite, lamps):
    win = claimed_win(lamps)
    with in_console(browser, suite, "user", id=win["user_id"]) as page:
        press(page, "Void")
        suite.client.award.ship_win(**win, tracking="SF1")
        agree(page, "Void")
        expect(page.get_by_role("alert")).to_contain_text("This prize has changed.")
    assert get_win(suite, win).state == award.WIN_STATE_DELIVERED


def test_freezing_on_a_phone_in_chinese_acts_once(browser, suite, lamps):
    user = claimed_win(lamps)["user_id"]
    with in_console(browser, suite, "user", size="phone", id=user, lang="zh") as page:
        press(page, "冻结")
        lose_next_reply(page, "FreezeUsers")
        agree(page, "冻结", MARKUP)
        expect(page.locator("dialog")).to_contain_text("可以放心重试")
        photograph(page, "console-freeze-phone")
        unfreeze(suite, user)  # so that a second freeze would show
        press(page.locator("dialog"), "重试")
        expect(page.locator("dialog")).to_have_count(0)
        assert actions(suite, user_id=user)[-2:] == ["freeze user", "unfreeze user"]

        press(page, "冻结")
        agree(page, "冻结", MARKUP)
        expect(page.locator("main .notice.bad")).to_contain_text(MARKUP)
        expect(card(page, "尚未发放")).to_contain_text("已暂扣")
        follow(page, "冻结名单")
        press(page.locator("tr", has_text=user), "解冻")
        agree(page, "解冻")
        expect(page.locator(".toast")).to_contain_text(f"已解冻 {user}")
    assert not list(suite.client.credit.list_frozen_users(user_id=user))


def test_the_keyboard_alone_freezes_a_user_and_escape_leaves_a_dialog(browser, suite):
    user = suite.new()
    with in_console(browser, suite, "frozen") as page:
        expect(page.locator("h1")).to_be_focused()
        for key in ("Tab", "Enter", "Escape"):
            page.keyboard.press(key)
        expect(page.locator("dialog")).to_have_count(0)
        expect(page.get_by_role("button", name="Freeze a user")).to_be_focused()
        page.keyboard.type(f"\n{user}")
        page.keyboard.press("Tab")
        page.keyboard.type("a cheat\n")
        expect(page.locator("tr", has_text=user)).to_contain_text("opsa cheat")


def test_the_warehouse_downloads_a_sheet_and_uploads_it_with_tracking(browser, suite, lamps):
    sent, waiting, moved, held = (claimed_win(lamps) for _ in range(4))
    with in_console(browser, suite, "shipping", "fulfilment", campaign=lamps.id) as page:
        expect(card(page, "To be shipped").locator("tbody tr")).to_have_count(4)
        listed = command(suite, "wins", "list", "claimed", "--campaign", lamps.id, "--csv")
        assert downloaded(page, "Download .csv")[1].decode().splitlines() == listed.splitlines()
        name, content = downloaded(page, "Download .xlsx")
        assert re.fullmatch(rf"to-ship-{lamps.id}-[\d-]{{10}}\.xlsx", name)
        book = load_workbook(BytesIO(content))
        for row in (2, 4, 5):
            book.active.cell(row, book.active.max_column - 1, "顺丰")
            book.active.cell(row, book.active.max_column, f"SF100{row}")
        book.save(filled := BytesIO())
        suite.client.award.claim_win(**moved, address=ADDRESS | {"street": "西路 2 号"})
        freeze(suite, held["user_id"])

        choose(page, name, filled.getvalue())
        upload = card(page, "Upload tracking numbers")
        expect(upload.locator("td .badge")).to_have_text(
            ["Address changed", "Held", "Will be shipped", "No number yet"]
        )
        expect(upload).to_contain_text("“Ignore changed addresses” records it anyway")
        assert get_win(suite, sent).state == award.WIN_STATE_CLAIMED
        photograph(page, "console-shipping")

        upload.locator("summary").click()
        page.get_by_label("Ignore changed addresses").check()
        expect(upload.locator("table")).to_have_count(0)
        press(page, "Check the sheet")
        press(page, "Record 2 parcels")
        lose_next_reply(page, "ship")
        press(page.locator("dialog"), "Record")
        press(page.locator("dialog"), "Try again")
        expect(upload).to_contain_text("Already shipped × 2")
        expect(card(page, "To be shipped").locator("tbody tr")).to_contain_text([waiting["user_id"]])
    assert [get_win(suite, each).tracking for each in (sent, moved, held)] == [
        "顺丰 SF1002",
        "顺丰 SF1004",
        "",
    ]
    assert actions(suite, campaign=lamps.id, actor="ops") == ["ship win"] * 2


def test_a_sheet_that_cannot_be_read_names_the_choice_that_would_help(browser, suite, lamps):
    win = claimed_win(lamps)
    text = f"用户ID,抽奖ID,我的单号\n{win['user_id']},{win['draw_id']},YT77\n"
    with in_console(browser, suite, "shipping", "fulfilment", campaign=lamps.id) as page:
        alert = page.get_by_role("alert")
        choose(page, "empty.csv", b"")
        expect(alert).to_contain_text("empty.csv: is empty")
        many = "".join(f"u{n},d{n},SF{n}1\n" for n in range(MAX_PARCELS + 1))
        choose(page, "many.csv", f"user_id,draw_id,tracking\n{many}".encode())
        expect(alert).to_contain_text("many.csv: has more than 5,000 parcels")
        choose(page, "回传.csv", text.encode("gbk"))
        expect(alert).to_contain_text("give its encoding: gbk under “Encoding”")
        page.locator("summary").click()
        page.get_by_label("Encoding").select_option(label="GBK")
        press(page, "Check the sheet")
        expect(alert).to_contain_text("回传.csv:1: has no column 'tracking'")
        page.get_by_label("Column").fill("我的单号")
        press(page, "Check the sheet")
        expect(page.locator("td .badge")).to_have_text("Will be shipped")


def test_finance_reads_and_downloads_what_the_command_gives(browser, suite, customer):
    fair = Fair(suite)
    fair.only(credit={"min": 123450, "unit": "CNY"})
    fair.win()
    with in_console(browser, suite, "statement", "support", campaign=fair.id) as page:
        expect(page.locator(".notice")).to_contain_text("It balances.")
        total = card(page, "Money: CNY").locator("tbody tr").last.locator("td")
        expect(total).to_have_text(["Total", "¥0.00", "¥1,234.50", "¥1,234.50", *["¥0.00"] * 4])
        ours = downloaded(page, "Download .csv")[1].decode()
        theirs = command(suite, "statement", "--campaign", fair.id, "--csv")
        assert without_period(ours) == without_period(theirs) != []

        page.get_by_label("From").fill("2099-01-02")
        page.get_by_label("To", exact=True).fill("2099-01-01")
        press(page, "Show")
        expect(page.get_by_role("alert")).to_contain_text("“To”: must be after “From”")

        follow(page, "Liability")
        holdings = command(suite, "statement", "--json")["holdings"]
        [fen] = (each["held_by_users"] for each in holdings if each["unit"] == "CNY")
        expect(page.locator(".total").first).to_have_text(f"Held by users¥{fen / 100:,.2f}")
        rows = load_workbook(BytesIO(downloaded(page, "Download .xlsx")[1])).active.values
        assert ("held", "CNY", "held by users", None, None, fen) in (row[:6] for row in rows)


def without_period(text):
    return [row | {"until": ""} for row in csv.DictReader(StringIO(text))]


def test_toggles_are_set_refused_and_reset(browser, suite):
    fair = Fair(suite)
    with in_console(browser, suite, "toggles") as page:
        press(page.locator("tr", has_text="limit.grab"), "Change")
        page.get_by_label("New value").fill("quickly")
        agree(page, "Change")
        expect(page.get_by_role("alert")).to_contain_text("Something that you entered can't be used.")
        page.get_by_label("New value").fill("5/s")
        agree(page, "Change", "a rush")
        expect(page.locator("tr", has_text="limit.grab")).to_contain_text("5/s changed")
        follow(page, "limit.grab")
        press(page, "Reset")
        agree(page, "Reset", "it is over")
        expect(page.locator("tbody tr")).to_contain_text(["opsits defaultit is over", "ops5/sa rush"])

        follow(page, "Toggles")
        press(page, "Stop one activity's draws")
        page.get_by_label("Activity ID").fill("mistyped")
        agree(page, "Stop its draws")
        expect(page.get_by_role("alert")).to_contain_text("It was not found.")
        page.get_by_label("Activity ID").fill(fair.id)
        agree(page, "Stop its draws")
        expect(page.locator("tr", has_text=f"degrade.draw.{fair.id}")).to_contain_text("on changed")
    with pytest.raises(Degraded):
        fair.draw(fair.player())


def test_dead_letters_are_read_replayed_and_discarded(browser, suite):
    closed = PacketClosed(packet_id="packet-7")
    letters = {
        "good": Envelope(id="good", type=closed.DESCRIPTOR.full_name, data=closed.SerializeToString()),
        "torn": Envelope(id="torn", type=closed.DESCRIPTOR.full_name, data=b"\xff", key="ada"),
    }
    for name, envelope in letters.items():
        suite.run(
            suite.app("credit").store.catalog.write(_store_dead_letters, (envelope, f"{name} {MARKUP}"))
        )
    with in_console(browser, suite, "dead-letters") as page:
        expect(page.locator("tbody tr")).to_contain_text([f"{name} {MARKUP}" for name in letters])
        photograph(page, "console-dead-letters")
        follow(page, "PacketClosed")
        expect(page.locator("pre")).to_contain_text('"packet_id": "packet-7"')
        press(page, "Replay")
        agree(page, "Replay")
        expect(page.locator("main .badge")).to_have_text("Replayed")

        follow(page, "Dead letters")
        follow(page, "PacketClosed")
        expect(page.locator(".empty")).to_have_text("It can't be decoded.")
        press(page, "Replay")
        agree(page, "Replay")
        expect(page.get_by_role("alert")).to_contain_text("The event has failed again.")
        press(page, "Cancel")
        press(page, "Discard")
        agree(page, "Discard")
        expect(page.locator("main .badge")).to_have_text("Discarded")
        follow(page, "Dead letters")
        expect(page.locator(".empty")).to_have_text("No dead letter is waiting.")
        follow(page, "All")
        expect(page.locator("td .badge")).to_have_text(["Replayed", "Discarded"])


def test_the_log_merges_the_services_and_keeps_its_filters_in_the_address(browser, suite, lamps):
    operator, users, win = (
        suite.client_of("night-shift"),
        [suite.new() for _ in range(PAGE_SIZE)],
        lamps.win(),
    )
    operator.award.compensate_win(**win, amount=4500, unit="CNY", reason=MARKUP)
    operator.credit.freeze_users(user_ids=users, reason="a ring")
    with in_console(browser, suite, "log", "support") as page:
        page.get_by_label("Operator").fill("night-shift")
        press(page, "Show")
        expect(loaded(page).locator(".action")).to_have_text(["freeze user"] * PAGE_SIZE)
        assert set(page.locator("td a").all_text_contents()) == set(users)
        follow(page, "Next page")
        expect(page.locator("tbody tr")).to_contain_text([f"compensate win{MARKUP}"])
        expect(page.locator("tbody tr")).to_contain_text("¥45.00")

        page.get_by_label("Action").select_option("freeze user")
        page.get_by_label("User ID").fill(users[0])
        press(page, "Show")
        page.reload()
        expect(page.locator("td a")).to_have_text([users[0]])
        page.get_by_label("To", exact=True).fill("2020-01-01")
        press(page, "Show")
        expect(page.locator(".empty")).to_have_text("No entry was found.")
        page.go_back()
        expect(page.locator("td a")).to_have_text([users[0]])


@pytest.mark.parametrize(("size", "lang"), [("phone", "en"), ("phone", "zh"), ("desktop", "zh")])
def test_every_page_loads_and_fits(browser, suite, customer, size, lang):
    with in_console(browser, suite, "user", size=size, id=customer, lang=lang) as page:
        for view in (
            "",
            "users",
            "frozen",
            "shipping",
            "statement",
            "liability",
            "toggles",
            "dead-letters",
            "log",
        ):
            if view:
                page.click(f"aside a[href={view}]")
            expect(loaded(page).get_by_role("alert")).to_have_count(0)
            assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), view
            photograph(page, f"console-{view or 'user'}-{size}-{lang}")

"""The console's pages for those who run campaigns, in headless Chromium."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.harness import eventually
from tests.harness.browser import MARKUP, in_console, photograph
from tests.harness.console_campaigns import apply_text, console_suite, festival_text, lamp_of, new_festival
from windfall.api.activity.v1.lottery_pb2 import LOTTERY_STATE_CANCELLED
from windfall.cli.verify.lottery import Noted, repeat_draw
from windfall.cli.verify.proof import Proof

RAIN = (
    "rains:\n  - {id: NAME-rain, title: Midnight rain, company: acme, total: 888800, unit: CNY, count: 50}\n"
)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    with console_suite(tmp_path_factory.mktemp("data")) as suite:
        suite.client.credit.grant(company_id="acme", unit="CNY", amount=10**8)
        yield suite
        suite.assert_clean_audit()


@pytest.fixture
def name(suite):
    return new_festival(suite)


def press(scope, text):
    scope.get_by_role("button", name=text, exact=True).click()


def agree(page, verb, reason=""):
    dialog = page.get_by_role("dialog")
    dialog.locator("[name=reason]").fill(reason)
    press(dialog, verb)
    expect(dialog).to_have_count(0)


def apply(page):
    press(page, "Apply…")
    agree(page, "Apply")
    expect(page.locator("#toasts")).to_contain_text("are applied")


def rewrite(page, old, new):
    text = page.locator("textarea").input_value()
    assert old in text
    page.locator("textarea").fill(text.replace(old, new))


def choose(page, name, text):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )


def section(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def loaded(page):
    expect(page.locator(".loading")).to_have_count(0)


def test_the_list_leads_to_a_campaign_with_all_its_parts(browser, suite, monkeypatch):
    monkeypatch.setattr("windfall.cli.console.campaigns.overview.CHECKED_PER_PAGE", 1)
    apply_text(suite, "campaign: a-first\nbudgets: [{total: 1}]")
    with in_console(browser, suite, "campaigns") as page:
        name = new_festival(suite, RAIN)
        apply_text(suite, festival_text(name).replace("Desk lamp", f"'{MARKUP}'"))
        page.get_by_role("searchbox").fill("no such")
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("No campaign matches.")
        page.go_back()
        expect(section(page, "About to run out")).to_contain_text("No codes have been added")
        row = page.get_by_role("row").filter(has_text=name)
        expect(row).to_contain_text("Running")
        row.get_by_role("link").click()
        for title, text in {
            "Activities": "Until 2046-01-01 00:00:00 GMT+8",
            "Budget and stock": "¥20,000.00 of ¥20,000.00 left",
            "Odds": MARKUP,
            "Lotteries": "Annual party",
            "Shop": "¥45.00",
            "Rebates": "2 points for each 100",
            "Rains": "¥8,888.00",
            "Pools of codes": "Member card",
        }.items():
            expect(section(page, title)).to_contain_text(text)
        expect(page.get_by_role("link", name="Board")).to_be_visible()
        photograph(page, "console-campaign")
        press(section(page, "Rains"), "Close")
        agree(page, "Close the rain", "a mistake")
        expect(section(page, "Rains")).to_contain_text("Closed")


def test_an_activity_is_paused_on_a_phone_while_another_service_is_down(browser, suite, name):
    with (
        suite.faults.failing("ListAwards"),
        in_console(browser, suite, "campaigns", size="phone", search=name, lang="zh") as page,
    ):
        expect(page.locator("main")).to_contain_text("内容不完整，以下部分暂时无法读取：award。")
        page.get_by_role("link", name="Spring wheel").click()
        press(page, "暂停")
        agree(page, "暂停", MARKUP)
        expect(page.locator(".activities .notice")).to_contain_text(MARKUP)
        expect(page.locator(".about")).to_contain_text("已暂停")
        assert suite.client.activity.get_activity(activity_id=f"{name}-wheel").pause.reason == MARKUP
        photograph(page, "console-campaign-phone")
        press(page, "恢复")
        agree(page, "恢复")
        expect(page.locator(".activities")).to_contain_text("进行中")
        loaded(page)


def test_support_sees_it_all_and_is_offered_no_change(browser, suite, name):
    with in_console(browser, suite, "campaign", "support", id=name) as page:
        expect(section(page, "Odds")).to_contain_text("3%")
        loaded(page)
        expect(page.locator("main button")).to_have_count(0)
        expect(page.locator("main a.button")).to_have_text(["View the file", "Board"])
        page.get_by_role("link", name="View the file").click()
        expect(page.locator("textarea")).not_to_be_editable()
        page.go_back()
        page.get_by_role("link", name="Annual party").click()
        expect(page.locator("main button")).to_have_text(["Download the proof"])
        page.goto(page.url.replace("lottery?", "campaign-form?"))
        expect(page.locator("main")).to_contain_text("Your role may not see this page.")
        page.goto(page.url.replace("campaign-form?", "campaign?"))
        expect(page.get_by_role("alert")).to_contain_text("there is no campaign")


def test_the_form_changes_odds_stock_and_dates_after_a_preview(browser, suite, name):
    with in_console(browser, suite, "campaign-form", id=name) as page:
        page.get_by_label("Desk lamp: Rate").fill("5")
        page.keyboard.press("Enter")
        expect(page.locator("td", has=page.locator("[aria-invalid]"))).to_contain_text("needs a percent sign")
        page.get_by_label("Desk lamp: Rate").fill("5%")
        page.get_by_label("Desk lamp: Total stock").fill("2000")
        page.get_by_label("CNY: Total").fill("30000.50")
        page.get_by_label("Spring wheel: Ends").fill("2045-06-01T20:00")
        press(page, "Preview")
        for text in ("3%5%", "¥20,000.00¥30,000.50", "2045-06-01 20:00:00 GMT+8"):
            expect(section(page, "What will change")).to_contain_text(text)
        expect(page.locator(".figures dt").nth(1)).to_have_text("Cost as it is now")
        _, before, after = page.locator(".figures dd").all_inner_texts()[:3]
        assert "¥" in before and before != after and lamp_of(suite, name).rate == "3%"
        photograph(page, "console-campaign-form")

        page.get_by_label("Desk lamp: Total stock").fill("2001")
        expect(page.get_by_role("button", name="Apply…")).to_have_count(0)
        # Someone else's change to another definition is no conflict, and is kept.
        apply_text(suite, festival_text(name).replace("stock: 20}", "stock: 33}"))
        press(page, "Preview")
        apply(page)
        loaded(page)
    assert (lamp_of(suite, name).rate, lamp_of(suite, name).stock) == ("5%", 2001)
    assert suite.client.credit.get_budget(campaign=name, unit="CNY").budget.total == 3_000_050
    ends = suite.client.activity.get_activity(activity_id=f"{name}-wheel").activity.end_time
    assert ends.ToDatetime(UTC) == datetime(2045, 6, 1, 12, tzinfo=UTC)
    assert suite.client.activity.get_item(item_id=f"{name}-item").item.stock == 33


def test_a_new_file_shows_errors_at_their_lines_and_is_applied_once(browser, suite):
    with in_console(browser, suite, "campaign-new") as page:
        rewrite(page, "rate: 1%, stock: 100", "rate: 1%, stok: 100")
        press(page, "Preview")
        expect(page.locator(".mark[data-line='14']")).to_contain_text("did you mean 'stock'?")
        expect(page.get_by_role("button", name="Line 14")).to_be_visible()
        expect(page.locator("textarea")).to_be_focused()
        photograph(page, "console-campaign-file")
        rewrite(page, "stok", "stock")
        press(page, "Preview")
        press(page, "Apply…")

        held = []
        page.route("**/apply_campaign", lambda route: held.append(route))
        page.get_by_role("dialog").get_by_role("button", name="Apply").dblclick()
        eventually(lambda: page.title() and held)  # a call lets Playwright deliver its events
        [call] = held
        call.fetch()
        call.abort()
        page.unroute("**/apply_campaign")
        expect(page.get_by_role("dialog")).to_contain_text("It may have taken effect.")
        press(page, "Try again")
        expect(page.locator(".about")).to_contain_text("Draft")
        loaded(page)
    assert suite.client.strategy.get_strategy(strategy_id="my-odds").version == 1


def test_the_loser_of_two_editors_keeps_their_text_and_sees_the_other_change(browser, suite, name):
    with in_console(browser, suite, "campaign-file", id=name) as page:
        rewrite(page, "rate: 3%", "rate: 4%")
        press(page, "Preview")
        press(page, "Apply…")
        apply_text(suite, festival_text(name).replace("stock: 100}", "stock: 150}"))
        agree(page, "Apply")
        expect(page.get_by_role("alert")).to_contain_text("Someone else has changed this campaign")
        expect(page.locator(".diff ins")).to_contain_text("stock: 150")
        assert (lamp_of(suite, name).rate, lamp_of(suite, name).stock) == ("3%", 150)
        photograph(page, "console-campaign-conflict")

        page.on("dialog", lambda asked: asked.accept())
        page.reload()
        expect(page.locator("main")).to_contain_text("your edits from earlier")
        press(page, "Preview")
        expect(page.locator(".diff ins")).to_contain_text("stock: 150")
        rewrite(page, "rate: 4%, stock: 100", "rate: 4%, stock: 150")
        press(page, "Go on with my edits")
        apply(page)
        loaded(page)
    assert (lamp_of(suite, name).rate, lamp_of(suite, name).stock) == ("4%", 150)


def test_a_copy_has_new_ids_and_later_dates(browser, suite, name):
    with in_console(browser, suite, "campaign-copy", id=name) as page:
        page.get_by_label("New id").fill("autumn")
        page.get_by_label("Move its dates by").fill("2")
        page.get_by_label("Unit of time").select_option("years")
        press(page, "Write the copy's file")
        expect(page.locator("main")).to_contain_text("codes are not copied")
        press(page, "Preview")
        apply(page)
        expect(page.locator("h1")).to_have_text("autumn")
        expect(section(page, "Activities")).to_contain_text("Until 2048-01-01")
        loaded(page)


def test_ending_shows_its_dry_run_first(browser, suite, name):
    buyer = suite.user_with(45)
    suite.client.activity.exchange(user_id=buyer, sku_id=f"{name}-ten")
    with in_console(browser, suite, "campaign-end", id=name) as page:
        expect(section(page, "Still owed")).to_contain_text("10 draws45 points")
        page.get_by_label("Also refund").click()
        expect(section(page, "What it will do")).to_contain_text("45 points (10 draws)")
        assert suite.client.activity.get_activity(activity_id=f"{name}-wheel").open_now
        photograph(page, "console-campaign-end")
        press(page, "End the campaign…")
        agree(page, "End the campaign", "it is over")
        expect(section(page, "What was done")).to_contain_text(f"{name}-wheel")
    assert suite.balance(buyer) == 45
    assert not suite.client.activity.get_activity(activity_id=f"{name}-wheel").open_now


def test_codes_are_checked_and_then_added(browser, suite, name):
    with in_console(browser, suite, "codes", award=f"{name}-card") as page:
        choose(page, "codes.csv", "batch,code\n1,AB12\n1,CD34\n1,AB12\n")
        press(page, "Check the file")
        expect(page.get_by_role("alert")).to_contain_text(
            "codes.csv:1: has columns; give “Column” the heading"
        )
        page.get_by_label("Its heading or its letter").fill("code")
        press(page, "Check the file")
        expect(page.locator(".checked")).to_contain_text("Row 4: the same as an earlier row")
        assert suite.client.award.get_code_pool(award_id=f"{name}-card").codes_added == 0
        photograph(page, "console-codes")
        press(page, "Add the codes…")
        agree(page, "Add the codes")
        expect(page.locator(".figures dd")).to_have_text(["2", "2", "0", "0"])

        choose(page, "wrong.txt", "AB12\n")
        page.get_by_label("What to do").select_option("remove")
        press(page, "Check the file")
        press(page, "Withdraw the codes…")
        agree(page, "Withdraw the codes")
        expect(page.locator(".figures dd")).to_have_text(["1", "2", "1", "0"])


def test_a_lottery_is_run_from_its_import_to_its_proof(browser, suite, name):
    with in_console(browser, suite, "lottery", id=f"{name}-party") as page:
        choose(page, "staff.csv", "user_id,tickets\n" + "".join(f"staff-{n},{n % 3 + 1}\n" for n in range(6)))
        page.get_by_label("Column of tickets").fill("tickets")
        press(page, "Check the file")
        press(page, "Import the entrants…")
        agree(page, "Import the entrants")
        expect(section(page, "Entrants").locator("tbody tr")).to_have_count(6)
        press(page, "Close entries")
        agree(page, "Close entries")
        expect(page.locator(".terms").first).to_contain_text("Entrants6Tickets12")

        press(page.get_by_role("row").filter(has_text="Second prize"), "Draw")
        page.get_by_role("dialog").get_by_label("Public value").fill("3456.78")
        agree(page, "Draw")
        winners = section(page, "Winners").locator("tbody tr")
        expect(winners).to_have_count(2)
        press(winners.first, "Replace")
        agree(page, "Replace", "not in the room")
        expect(winners).to_have_count(3)
        photograph(page, "console-lottery")
        press(page, "Draw all")
        agree(page, "Draw")
        expect(winners).to_have_count(4)
        with page.expect_download() as downloading:
            press(page, "Download the proof")
        verdict = repeat_draw(Proof.read(downloading.value.path()), Noted())
    assert (verdict.faults, verdict.verified, verdict.lottery.public_value) == ([], 4, "3456.78")


def test_a_lottery_is_cancelled_with_a_reason(browser, suite, name):
    with in_console(browser, suite, "lottery", size="phone", id=f"{name}-party") as page:
        press(page, "Cancel the lottery")
        agree(page, "Cancel the lottery", "no party this year")
        expect(page.locator(".about")).to_contain_text("Cancelled")
        expect(page.locator("main button")).to_have_text(["Download the proof"])
    assert (
        suite.client.activity.get_lottery(lottery_id=f"{name}-party").status.state == LOTTERY_STATE_CANCELLED
    )

"""The steps of docs/tutorial.md that need a browser. tests/processes/test_manual.py runs its other commands.

It also takes the README's picture. To renew that, copy build/screenshots/windfall.png to docs/.
"""

import csv
import re
from io import BytesIO, StringIO

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from driver.command import ROOT, dev
from driver.concurrency import eventually
from tests.harness.browser import SIZES, opened
from tests.harness.examples import script_in, shell
from windfall.client import Client

STEPS = re.split(r"^## \d\. ", (ROOT / "docs/tutorial.md").read_text(), flags=re.MULTILINE)
PICTURE_HEIGHT = SIZES["phone"]["height"]


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def told(page, words):
    expect(page.locator("dialog[open]")).to_contain_text(words)
    page.keyboard.press("Escape")


def test_it_leads_from_nothing_to_a_shipped_prize(browser, tmp_path):
    before_dev, after_dev = STEPS[3].split("windfall dev --player page")
    shell(script_in(STEPS[2].partition("Before anyone plays")[0] + before_dev), tmp_path)
    with dev(tmp_path / "windfall-data", options=["--player", str(tmp_path / "page")]) as suite:
        origin = f"http://{suite.web_address}"

        def run(text):
            script = script_in(text).replace("127.0.0.1:50051", suite.address)
            return shell(script.replace("127.0.0.1:50080", suite.web_address), tmp_path)

        run(after_dev + STEPS[4])
        with (
            opened(browser, None, "player", "phone", origin, fragment="user=ann") as player,
            opened(browser, None, "console", "desktop", origin) as console,
        ):
            player.emulate_media(reduced_motion="reduce")
            play(player, suite.address)
            change_the_odds(console, player)
            take_the_picture(player, console)
            ship_the_mug(console, player)

            follow(console, "Users")
            console.get_by_label("User ID").fill("ann")
            press(console, "Find")
            expect(console.locator("main")).to_contain_text("SF123456")

            address = run(STEPS[6])
            player.goto(address.strip())
            press(player, "Open")
            told(player, "You got")
            assert run(STEPS[6]) == address


def play(player, address):
    expect(player.locator("h1")).to_have_text("Tea Week")
    press(player, "Check in")
    told(player, "50 points")
    follow(player, "Shop")
    press(player, "Redeem")
    press(player, "Pay")
    told(player, "It's yours")
    with Client(address) as client:  # the win comes by an event, and the page looks for it only a few times
        eventually(lambda: list(client.award.list_wins(user_id="ann")))
    follow(player, "Prizes")
    press(player, "Claim")
    for label, text in {"Name": "Ann", "Phone": "13800000000", "Street address": "1 East Road"}.items():
        player.get_by_label(label, exact=True).fill(text)
    press(player, "Send it here")
    told(player, "Claimed")
    follow(player, "Wheel")  # last, as it may win a second prize to claim
    press(player, "Spin")
    told(player, re.compile("You won|No luck"))


def change_the_odds(console, player):
    follow(console, "Lucky wheel")
    follow(console, "Change")
    console.get_by_label("Teapot: Rate").fill("2%")
    press(console, "Preview")
    press(console, "Apply…")
    press(console.get_by_role("dialog"), "Apply")
    expect(console.locator("#toasts")).to_contain_text("are applied")
    player.reload()
    expect(player.locator(".odds li", has_text="Teapot")).to_contain_text("2%")


def ship_the_mug(console, player):
    follow(console, "Shipping")
    with console.expect_download() as started:
        press(console, "Download .csv")
    headings, parcel = csv.reader(started.value.path().read_text("utf-8-sig").splitlines())
    csv.writer(sheet := StringIO()).writerows([headings, [*parcel[:-2], "SF", "SF123456"]])
    file = {"name": "sent.csv", "mimeType": "text/csv", "buffer": sheet.getvalue().encode()}
    console.set_input_files("[type=file]", file)
    press(console, "Check the sheet")
    press(console, "Record 1 parcel")
    press(console.get_by_role("dialog"), "Record")
    expect(console.get_by_role("dialog")).to_have_count(0)
    follow(player, "Prizes")
    expect(player.locator("main")).to_contain_text("SF123456")


def take_the_picture(player, console):
    """The two pages side by side, with round corners and few colours, so that the file is small."""
    console.set_viewport_size({"width": 1200, "height": PICTURE_HEIGHT})
    console.reload()  # which removes the toast
    expect(console.locator("main")).to_contain_text("Free cup")
    expect(console.locator(".loading")).to_have_count(0)
    shots = [Image.open(BytesIO(page.screenshot())) for page in (player, console)]
    console.set_viewport_size(SIZES["desktop"])
    gap, left = 24, 0
    picture = Image.new("RGB", (sum(shot.width for shot in shots) + gap, PICTURE_HEIGHT), "white")
    for shot in shots:
        outline = (0, 0, shot.width - 1, PICTURE_HEIGHT - 1)
        ImageDraw.Draw(shot).rounded_rectangle(outline, 14, outline="#999")
        ImageDraw.Draw(mask := Image.new("1", shot.size)).rounded_rectangle(outline, 14, fill=1)
        picture.paste(shot, (left, 0), mask)
        left += shot.width + gap
    (folder := ROOT / "build/screenshots").mkdir(parents=True, exist_ok=True)
    picture.quantize(256).save(folder / "windfall.png", optimize=True)

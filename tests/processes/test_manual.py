"""The commands that the docs show, run as they are pasted."""

import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from driver.command import ROOT, dev, windfall
from tests.harness.examples import run_examples

PYTEST = Path(sys.executable).with_name("pytest")
# What the examples print. Pages that are named together share one suite, in that order.
SHOWN = {
    "README.md": ("guest won", "windfall.api.award.v1.AwardService", '"balance":"900"'),
    "README.zh-CN.md": ("抢到", "windfall.api.award.v1.AwardService", '"balance":"900"'),
    "docs/tutorial.md": (
        "Cost: ",
        "Wrote the page",
        "Added 200 of",
        "&packet=",
        "The books balance",
        "come out the same: 3.",
        "Closed the activity tea-wheel",
    ),
    "docs/callers.md": ("only 0 left", "100 request", "async 100"),
    "docs/campaigns.md": (
        "Cost: ",
        "to create",
        "already matches",
        "Paper lantern",
        "Applied moon",
    ),
    "docs/money.md docs/packets.md docs/reversals.md docs/statement.md": (
        "OUTCOME_WON",
        "goes back",
        '"recovered": "80"',
        "reversed)",
        "\nmoney,CNY,total,",
        "held by users",
    ),
    "docs/toggles.md docs/repair.md": ("wrong odds", "has its default", "none"),
    "docs/operators.md": (
        "void win",
        "29 of 30",
        "Took 2 points",
        "Closed the activity tea",
        "unclaimed wins",
    ),
    "docs/check-ins.md": ('"streak": 2', '"made_up": true', '"progress": "4000"'),
    "docs/expiry.md": ("next_expiry", "last valid in", "105 stars"),
    "docs/shop.md": ("redeem-", "would pass the limit of 1"),
    "docs/segments.md": ("Many points", "only for users in these segments: member, vip"),
    "docs/screens.md": ("kite.png", "Received: Welcome", "Shop purchase: A kite", "商城兑换", '"rain": true'),
    "docs/privacy.md": ("is erased", "ann: 50 points"),
    "docs/lottery.md": ("ann paid 20 points", "wins second in place of", "come out the same: 4"),
    "docs/query.md": ("activity or packet", "in all"),
    "docs/spreadsheets.md": (
        "Would add 3 of",
        "Added 3 of",
        "Withdrew 1 of",
        "Froze 2 of",
        "1 row: 1 shipped.",
        "1 already shipped",
    ),
    "docs/http.md": ('"balance":"100"', '"replayed":true', '"reason": "INSUFFICIENT_CREDIT"', '"openapi"'),
    "docs/access.md": ("eyJ",),
}
WRITTEN = {
    "docs/spreadsheets.md": ("to-ship.xlsx", b"xl/workbook.xml"),
    "docs/campaigns.md": ("forecast.png", b"\x89PNG"),
    "docs/privacy.md": ("ann.json", b"for her birthday"),
    "docs/query.md": ("records.csv", b",grab,"),
}


@pytest.mark.parametrize("pages", SHOWN)
def test_a_pages_examples_work_as_pasted(pages, tmp_path):
    with dev(tmp_path / "windfall-data") as suite:
        output = "".join(
            run_examples(page, suite.address, tmp_path, suite.web_address) for page in pages.split()
        )
    assert [expected for expected in SHOWN[pages] if expected not in output] == []
    if pages in WRITTEN:
        name, content = WRITTEN[pages]
        assert content in (tmp_path / name).read_bytes()


def test_every_page_with_examples_is_run():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    tested = {str(page.relative_to(ROOT)) for page in pages if "<!-- tested -->" in page.read_text()}
    assert tested == set(" ".join(SHOWN).split())


def test_the_fixture_serves_a_callers_own_tests(tmp_path):
    [example] = re.findall(r"```python\n(def test_.*?)```", (ROOT / "docs/callers.md").read_text(), re.DOTALL)
    (tmp_path / "test_shop.py").write_text(example)
    shutil.copy(files("windfall.cli") / "spring-festival.yaml", tmp_path)
    (tmp_path / "uvloop.py").write_text("raise ImportError")  # it must not shadow the real one
    printed = windfall("--import-mode=importlib", program=PYTEST, cwd=tmp_path, env={"PYTEST_ADDOPTS": ""})
    assert "1 passed" in printed

"""The table of words for a user's history."""

import re

from driver.command import ROOT
from windfall.credit.domain.ledger import Entry
from windfall.credit.domain.wording import WORDINGS, wording_of


def kind_of(operation, source_kind, variant=""):
    entry = Entry(
        "ann", "windfall.award", operation, "", 0, "", "points", 1, 1, 1, 0, source_kind, "1", "", ""
    )
    return wording_of(entry, variant).kind


def test_what_a_later_release_adds_has_the_nearest_words():
    assert kind_of("grant", "prize", "jackpot") == "prize"
    assert [kind_of(each, "auction") for each in ("grant", "spend", "refund")] == ["grant", "spend", "refund"]


def test_the_docs_list_each_kind_once_with_its_words():
    rows = re.findall(
        r"^\| `(\w+)` \| ([^|]+) \| ([^|]+) \| [^|]+ \|$", (ROOT / "docs/screens.md").read_text(), re.M
    )
    assert sorted(rows) == sorted(WORDINGS)
    assert len({each.kind for each in WORDINGS}) == len(WORDINGS)

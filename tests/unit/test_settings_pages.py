import re

from driver.command import ROOT
from windfall.settings import Settings
from windfall.toggles.declared import DECLARED


def test_the_manual_lists_every_setting_and_no_other():
    listed = set(re.findall(r"`WINDFALL_(\w+)`", (ROOT / "docs/settings.md").read_text()))
    assert listed == {name.upper() for name in Settings.model_fields} - {"DATA"}


def test_the_manual_lists_every_toggle():
    page = (ROOT / "docs/toggles.md").read_text()
    assert [key for key in DECLARED if f"`{key}`" not in page] == []

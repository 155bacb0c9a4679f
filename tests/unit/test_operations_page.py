import re

from driver.command import ROOT
from windfall.settings import Settings
from windfall.toggles.declared import DECLARED

PAGE = (ROOT / "docs/operations.md").read_text()


def test_it_lists_every_setting_and_no_other():
    listed = set(re.findall(r"`WINDFALL_(\w+)`", PAGE)) - {"TARGET"}
    assert listed == {name.upper() for name in Settings.model_fields} - {"DATA"}


def test_it_lists_every_toggle():
    assert [key for key in DECLARED if f"`{key}`" not in PAGE] == []

import json
import re

import pytest

from windfall.cli.player_page import PAGE, player_page
from windfall.errors import InvalidArgument

CAMPAIGN = """\
campaign: 元宵
rains: [{id: midnight, company: acme, total: 100, count: 10}]
rebates:
  - {id: cashback, behavior: payment, rewards: [{credit: 1}]}
  - {id: daily, behavior: check_in_fair, rewards: [{credit: 1}]}
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "fair.yaml").write_text(CAMPAIGN, encoding="utf-8")
    return tmp_path / "fair.yaml"


def config_in(folder):
    lines = re.findall(r"^  (\w+): (.*?),(?: //.*)?$", (folder / "config.js").read_text("utf-8"), re.M)
    return {name: json.loads(value) for name, value in lines}


def test_the_copy_plays_the_files_campaign(file, tmp_path):
    player_page(file, folder := tmp_path / "new/page", 'A "fair" \\1', "https://rewards.example.com")
    assert config_in(folder) == {
        "gateway": "https://rewards.example.com",
        "campaign": "元宵",
        "checkIn": "check_in_fair",
        "packets": ["midnight"],
        "title": {"en": 'A "fair" \\1', "zh": 'A "fair" \\1'},
    }
    copied, original = ({file.name for file in each.rglob("*")} for each in (folder, PAGE))
    assert original - copied == {"README.md", "screenshot.png"}


def test_an_edited_copy_is_not_overwritten(file, tmp_path):
    player_page(file, folder := tmp_path / "page")
    for taken in (folder, file):
        with pytest.raises(InvalidArgument, match="is in use"):
            player_page(file, taken, "Other")
    assert config_in(folder)["title"]["en"] == "元宵"


@pytest.mark.parametrize("gateway", ["rewards.example.com", "localhost:50080", "http://[", "http://a/?b=1"])
def test_a_gateway_must_be_a_url(file, tmp_path, gateway):
    with pytest.raises(InvalidArgument, match="--gateway"):
        player_page(file, tmp_path / "page", gateway=gateway)
    assert not (tmp_path / "page").exists()

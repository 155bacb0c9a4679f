"""The campaign file's keys for rules, limits and delivery."""

import json
from datetime import UTC, datetime, timedelta

import jsonschema
import pytest
import yaml

from driver.command import ROOT
from windfall.cli.campaign import CampaignError, load, messages
from windfall.cli.commands.schema import json_schema

FULL = """\
campaign: c
awards:
  - {id: lamp, physical: {claim_within: 7 days}, cost: 6900, unit: CNY}
  - {id: vip, webhook: {url: "https://shop.test/vip", metadata: {months: 1}}}
  - {id: thanks, nothing: {}}
strategies:
  - id: s
    prizes:
      - {award: lamp, rate: 1%, stock: 9, tree: once, release: {begins: 2026-02-01 10:00, daily: 3}}
      - {award: vip, rate: rest}
    milestones: [{every: 5, awards: [vip]}, {from: 50, awards: [vip]}]
    pity: [{awards: [lamp], within: 90, soft_from: 74, soft_step: 6%}]
    trees:
      - id: once
        nodes:
          - {name: first, max_wins: 1, pass: stocked, fail: sorry}
          - {name: stocked, stock: {}, fail: sorry}
          - {name: sorry, award: thanks}
activities:
  - id: a
    strategy: s
    timezone: Europe/Paris
    free_per_day: 1
    channels: [app]
    skus: [{id: one, draws: 1, today_only: true, purchase_limit: 2}]
"""


@pytest.fixture
def read(tmp_path):
    def read(old="", new=""):
        assert old in FULL
        (tmp_path / "c.yaml").write_text(FULL.replace(old, new), encoding="utf-8")
        return load(tmp_path / "c.yaml")

    return read


def test_a_release_follows_its_activitys_zone(read):
    campaign = read()
    release = messages.strategy_message(campaign.strategies[0], campaign, "Asia/Shanghai").prizes[0].release
    assert release.begin_time.ToDatetime(UTC) == datetime(2026, 2, 1, 9, tzinfo=UTC)
    assert (release.daily, release.timezone) == ([3], "Europe/Paris")


@pytest.mark.parametrize("span", ["7d", "7 Days", "1 week", "168h", "７天"])
def test_spellings_of_a_span_agree(read, span):
    assert read("7 days", span).awards[0].physical.claim_within == timedelta(days=7)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("7 days", "7", 3, "write a whole number and a unit"),
        ("7 days", "1m", 3, "not a span of time"),
        (" cost: 6900,", "", 3, "is the unit of cost"),
        ("today_only: true", "today_only: maybe", 25, "true or false"),
        ("stock: 9, ", "", 9, "needs a stock"),
        ("daily: 3", "daily: [3, 0]", 9, "would never be released"),
        ("daily: 3", "daily: 3, ends: 2026-03-01 00:00", 9, "exactly one of ends, daily"),
        ("2026-02-01 10:00", "2026-03-29 02:30", 9, "skip or repeat"),
        ("{from: 50,", "{from: 50, at: 3,", 11, "exactly one of at, every, from, and has at and from"),
        ("[lamp], within", "[lamps], within", 12, "did you mean 'lamp'"),
        ("soft_step: 6%", "soft_step: 6", 12, "needs a percent sign"),
        ("pass: stocked", "pas: stocked", 16, "did you mean 'pass'"),
        ("stock: {}, fail: sorry", "stock: {}", 17, "dead end"),
        ("stock: {}, fail: sorry", "stock: {}, fail: first", 16, "first → stocked → first"),
        ("stock: {}, fail", "unlock_after: 1, fail", 9, "without passing a stock node"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, old, new, line, cause):
    with pytest.raises(CampaignError) as refusal:
        read(old, new)
    [problem] = refusal.value.problems
    assert (problem.line, cause in problem.cause) == (line, True), problem


def test_the_published_schema_is_current_and_tells_good_files_from_bad():
    schema = json.loads((ROOT / "docs/campaign.schema.json").read_text(encoding="utf-8"))
    assert schema == json_schema(), "run `make api`"
    sample = (ROOT / "tools/windfall/cli/spring-festival.yaml").read_text(encoding="utf-8")
    for text in (FULL, sample):
        jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(FULL.replace("within: 90", "inside: 90")), schema)

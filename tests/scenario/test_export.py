"""Exporting a campaign, applying the file to its own suite and to an empty one, and copying it."""

import json
import re
from datetime import timedelta
from importlib.resources import files
from pathlib import Path

import pytest

from tests.conftest import SELDOM_POLLING, TEST_SETTINGS
from tests.harness import Suite
from tests.harness.forking import windfall
from windfall.cli.campaign import apply
from windfall.cli.campaign.exporting import export, parse_shift
from windfall.cli.campaign.exporting.definitions import read_definitions
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.source import parse_source
from windfall.settings import Settings

ROOT = Path(__file__).parents[2]
PUBLISHED = [
    (files("windfall.cli") / "spring-festival.yaml").read_text(encoding="utf-8"),
    *(
        text
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        for text in re.findall(r"^(campaign: .*?)^(?:END|```)", page.read_text(encoding="utf-8"), re.M | re.S)
    ),
]

# It is written just as an export writes it. Each test puts a name of its own in place of NAME.
EVERYTHING = """\
campaign: NAME

units:
  - {id: NAME-star, title: Stars}

budgets:
  - {total: 0, unit: CNY}
  - {total: 5000}

awards:
  - {id: NAME-card, title: 会员卡, code: {}, cost: 1500, unit: CNY}
  - {id: NAME-coins, title: "007", credit: {min: 1, max: 9, unit: CNY}}
  - id: NAME-gift
    credit: {min: 5, unit: NAME-star, expires: {at: "2037-03-31", timezone: Europe/Berlin}}
  - id: NAME-lamp
    physical: {claim_within: 36 hours, restock_expired: true}
    description: |-
      A lamp: red.
      # Not a comment
    image: https://example.com/lamp.png?size=2
    metadata: {"<<": "", colour: "red, mostly", "no": "1e3"}
  - {id: NAME-thanks, nothing: {}}

strategies:
  - id: NAME-odds
    prizes:
      - award: NAME-lamp
        rate: 1/3
        stock: 70
        release: {begins: 2037-03-01 10:00, daily: [30, 10], timezone: Asia/Tokyo}
        tree: once
      - award: NAME-card
        rate: 0.5%
        stock: 9
        unlock_after: 2
        release: {begins: 2037-03-01 00:00, ends: 2037-03-08 00:00}
      - {id: small, award: NAME-coins, rate: rest}
    fallback: NAME-thanks
    milestones:
      - {at: 10, awards: [NAME-lamp]}
      - {every: 7, awards: [NAME-card]}
      - {from: 99, awards: [NAME-coins]}
    pity:
      - {id: big, awards: [NAME-lamp], within: 90, soft_from: 74, soft_step: 6%}
      - {awards: [NAME-card], within: 50}
    trees:
      - id: once
        nodes:
          - {name: first, max_wins: 1, pass: left, fail: sorry}
          - {name: left, stock: {}, fail: sorry}
          - {name: sorry, award: NAME-thanks}
    blacklist: {award: NAME-coins, users: ["007", ann]}
  - id: NAME-weights
    prizes:
      - {award: NAME-coins, weight: 0}
      - {award: NAME-thanks, weight: 4}

activities:
  - id: NAME
    strategy: NAME-odds
    timezone: Europe/Berlin
    begins: 2037-03-01 00:00
    ends: 2037-04-01 00:00
    free_per_day: 1
    daily_limit: 5
    draw_cap: 0
    channels: [app, wechat]
    skus:
      - {id: NAME-ten, draws: 10, per_day: 0, price: 100, unit: CNY, stock: 0, purchase_limit: 2}
      - {id: NAME-one, draws: 1, today_only: true}
      - {id: NAME-two, draws: 2, price: {points: 5, NAME-star: 1}}

shop:
  - {id: NAME-mug, award: NAME-gift, timezone: Asia/Tokyo, price: 500, unit: CNY}
  - id: NAME-set
    award: NAME-lamp
    timezone: Asia/Tokyo
    ends: 2037-04-01 00:00
    price: {NAME-star: 2, points: 100}
    stock: 50
    release: {begins: 2037-03-01 10:00, daily: [10]}
    purchase_limit: 4
    daily_limit: 1
    weekly_limit: 2
    monthly_limit: 3

rebates:
  - id: NAME-daily
    behavior: NAME_check_in
    state: draft
    rewards:
      - {credit: 50, streak: {from: 7}}
      - {credit: 1, unit: NAME-star, expires: 30 days}
      - {credit: 2, expires: {months: 0, timezone: Asia/Tokyo}}
      - {credit: 3, expires: 2037-03-01 01:30 +01:00}
  - id: NAME-paid
    behavior: NAME_payment
    timezone: Europe/Berlin
    ends: 2037-04-01 00:00
    min_amount: 100
    rewards:
      - {credit: 2, unit: CNY, per: 100, max: 500}
      - {sku: NAME-one, per: 1000}
    caps:
      - {per: month, credit: 2000, unit: CNY}
      - {per: day, times: 3}
    collect_shortfall: true
    restore_caps: true

rains:
  - id: NAME-rain
    company: acme
    timezone: Europe/Berlin
    begins: 2037-03-31 20:00
    ends: "2037-03-31 20:00:30.250000"
    segments: [new, vip]
    total: 100
    count: 10
    split: speed
    min_share: 2
    max_share: 50
    sender: mascot
    greeting: 恭喜发财
"""


@pytest.fixture(scope="module")
def two_clients(tmp_path_factory, receiver):
    """Of two empty suites, in different zones."""
    folder, settings = tmp_path_factory.mktemp, TEST_SETTINGS | SELDOM_POLLING | receiver.settings
    with (
        Suite(Settings(data=folder("first"), timezone="Asia/Shanghai", **settings)) as first,
        Suite(Settings(data=folder("second"), timezone="America/New_York", **settings)) as second,
    ):
        yield funded(first.client), funded(second.client)


@pytest.fixture
def name(suite, client):
    """A running campaign that has everything."""
    name = suite.new("export")
    apply_text(funded(client), EVERYTHING.replace("NAME", name))
    return name


def funded(client):
    for unit in ("points", "CNY"):
        client.credit.grant(company_id="acme", unit=unit, amount=10**6)
    return client


def read(text):
    return load_source(parse_source("test", text.encode()))


def apply_text(client, text, **options):
    return apply(client, read(text), **options)


def assert_warns(exported, *phrases):
    assert len(exported.warnings) == len(phrases), exported.warnings
    assert all(phrase in warning for phrase, warning in zip(phrases, exported.warnings, strict=True))


@pytest.mark.parametrize(
    "text", [*PUBLISHED, EVERYTHING], ids=lambda text: text.partition("campaign: ")[2].split()[0]
)
def test_an_export_changes_nothing_here_and_gives_the_same_campaign_elsewhere(two_clients, receiver, text):
    # The pages may reuse an id, and an id belongs to one campaign.
    ids, suffix = "|".join(re.findall(r"\bid: ([\w-]+)", text)), read(text).campaign
    text = re.sub(rf"(?<=[ \[{{])({ids})(?=[,\]}}\s]|: \d)", rf"\1.{suffix}", text)
    (here, elsewhere), name = two_clients, read(text).campaign
    apply_text(here, text.replace("https://coupons.example.com", f"http://{receiver.host}"))
    exported = export(here, name)
    assert exported.problems == exported.warnings == []
    assert apply_text(here, exported.text) == apply_text(here, export(here, name, as_json=True).text) == []
    apply_text(elsewhere, exported.text)
    assert read_definitions(elsewhere, name) == read_definitions(here, name)


def test_the_file_reads_as_it_was_written(client, name):
    assert export(client, name).text == EVERYTHING.replace("NAME", name)


def test_an_ended_campaign_becomes_next_months(suite, client, name):
    client.activity.end_campaign(campaign=name)
    ended = export(client, name)
    assert ended.text.count("state: closed") >= 4
    assert_warns(ended, "-rain is closed")
    assert apply_text(client, ended.text) == []

    new = suite.new("export")
    copy = export(client, name, rename=new, shift=parse_shift("1 month"))
    expected = EVERYTHING.replace("NAME_", f"{name}_").replace("NAME", new)
    for before, after in (("04-01", "05-01"), ("03-31", "04-30"), ("03-01", "04-01"), ("03-08", "04-08")):
        expected = expected.replace(f"2037-{before}", f"2037-{after}")
    assert copy.text == expected.replace("01:30 +01:00", "01:30 +02:00")  # it is summer time by then
    assert_warns(copy, "codes are not copied")
    assert {change.action for change in apply_text(client, copy.text) if change.kind != "blacklist"} == {
        "create"
    }
    assert export(client, new).text == copy.text


def test_it_warns_of_what_a_copy_or_a_shift_alone_would_do(suite, client, name):
    assert_warns(export(client, name, rename=suite.new()), "codes are not copied", "would both reward")
    assert_warns(export(client, name, shift=parse_shift("1 day")), "refuses to move it")
    past = export(client, name, rename=suite.new(), shift=parse_shift("-30 years"))
    assert "-rain is past" in past.warnings[-1]


def test_it_warns_of_what_is_not_in_the_file(client, name):
    client.activity.pause_activity(activity_id=name, reason="a test")
    client.award.add_codes(award_id=f"{name}-card", codes=[f"{name}-secret"])
    client.award.put_award(award={"id": f"{name}-thanks", "campaign": name, "title": "New", "nothing": {}})
    client.award.put_award(award={"id": f"{name}-gift", "campaign": name, "nothing": {}})
    assert_warns(export(client, name), "is paused", "1 code left", "new version", "new version", "buyers get")


def test_what_another_campaign_owns_is_referred_to_and_keeps_its_id(suite, client, name):
    guest, new = suite.new("guest"), suite.new("guest")
    client.activity.put_activity(activity={"id": guest, "campaign": guest, "strategy_id": f"{name}-odds"})
    copy = export(client, guest, rename=new)
    assert_warns(copy, f"the strategy {name}-odds belongs to the campaign {name}")
    assert [(change.kind, change.id) for change in apply_text(client, copy.text)] == [("activity", new)]
    assert_warns(export(client, guest, rename=new), "belongs to", "already exists")


def test_a_copy_does_not_claim_the_suites_own_unit(two_clients):
    client, _ = two_clients
    apply_text(client, "campaign: cash\nunits: [{id: CNY, title: Yuan}, {id: cash-chip}]")
    copy = export(client, "cash", rename="coin")
    assert_warns(copy, "the unit CNY is the suite's own")
    assert [change.id for change in apply_text(client, copy.text)] == ["coin-chip"]


def test_a_rebate_whose_sku_was_withdrawn_is_exact_once_it_is_closed(client, name):
    activity = client.activity.get_activity(activity_id=name).activity
    del activity.skus[1]
    client.activity.put_activity(activity=activity)
    assert f"gives the SKU {name}-one" in export(client, name).problems[0]
    client.activity.end_campaign(campaign=name)
    exported = export(client, name)
    assert exported.problems == apply_text(client, exported.text) == []


def test_the_command_says_what_a_file_cannot_express(suite, client):
    name, user = suite.new("export"), suite.user_with(10)
    mine, target = {"id": name, "campaign": name}, ("--target", suite.target)
    assert "NOT_FOUND: there is no campaign" in windfall("export", name, *target, exits=2)
    assert "CAMPAIGN: is required" in windfall("export", "", *target, exits=2)
    client.award.put_award(award=mine | {"physical": {}})
    exported = json.loads(windfall("export", name, "--json", *target))
    assert exported == {"campaign": name, "awards": [{"id": name, "physical": {}}]}

    client.award.put_award(award=mine | {"physical": {"claim_within": timedelta(seconds=1.5)}})
    client.redpacket.put_rain(rain=mine | {"funder_id": user, "total": 10, "count": 1})
    said = windfall("export", name, *target, exits=1)
    assert f"the rain {name} is left out" in said
    assert "physical.claim_within: 1.500s, but a file can only say 1s" in said

    client.award.put_award(award=mine | {"nothing": {}, "metadata": {"“key”": ""}})
    assert "would refuse line 4, awards[0].metadata" in windfall("export", name, *target, exits=1)


def test_apply_gives_its_reason_to_every_change(suite, client, tmp_path):
    name, path = suite.new("export"), tmp_path / "campaign.yaml"
    path.write_text(EVERYTHING.replace("NAME", name), encoding="utf-8")
    funded(client)
    too_long = windfall("apply", path, "--reason", "x" * 257, "--target", suite.target, exits=2)
    assert "INVALID_ARGUMENT: reason" in too_long
    windfall("apply", path, "--reason", "launch", "--target", suite.target)
    for service in ("credit", "award", "strategy", "activity", "rebate", "redpacket"):
        entries = client.admin.list_log_entries(service=service, campaign=name)
        assert {entry.reason for entry in entries} == {"launch"}, service

"""The keys for check-ins and tasks in a campaign file, and what PutRebate refuses of them."""

import pytest

from tests.harness import invalid
from tests.scenario.rebates import credit
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.cli.campaign import CampaignError, apply
from windfall.cli.campaign.exporting import export
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.source import parse_source

FILE = """\
campaign: NAME
timezone: Asia/Shanghai
awards:
  - {id: NAME-mug, title: Mug, physical: {}}
rebates:
  - id: NAME-daily
    behavior: NAME
    begins: 2026-01-01 00:00
    segments: [vip]
    streaks: {cycle: 7, within_dates: true, within_month: true}
    make_up: {price: 10, unit: CNY, limit: 3, per: week, within_days: 30}
    rewards: [{credit: 5, up_to: 9}, {award: NAME-mug, days_in_month: 20}]
  - {id: NAME-free, behavior: NAME, make_up: {limit: 1}, rewards: [{credit: 1}]}
  - {id: NAME-spend, behavior: NAME, task: {total: 500, per: month}, rewards: [{award: NAME-mug}]}
"""
TASK, AWARD = {"period": "PERIOD_DAY", "times": 2}, {"award_id": "mug"}


def read(text, name):
    return load_source(parse_source("file", text.replace("NAME", name).encode()))


def test_an_export_says_the_same_and_a_changed_award_reaches_its_rebates(suite, client):
    name = suite.new("campaign")
    apply(client, read(FILE, name))
    exported = export(client, name)
    assert (list(exported.warnings), apply(client, read(exported.text, name))) == ([], [])
    assert "make_up: {limit: 1}" in exported.text
    changes = apply(client, read(FILE.replace("title: Mug", "title: Cup"), name))
    assert [each.id for each in changes] == [f"{name}-{id}" for id in ("mug", "daily", "spend")]


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("award: NAME-mug, days", "award: NAME-mugs, days", "rebates[0].rewards[1].award"),
        ("days_in_month: 20", "unit: CNY", "rebates[0].rewards[1].unit"),
        ("days_in_month: 20", "streak: {from: 8}", "rebates[0].rewards[1].streak.from"),
        ("up_to: 9", "up_to: 4", "rebates[0].rewards[0].up_to"),
        ("unit: CNY", "unit: cards", "rebates[0].make_up.unit"),
    ],
)
def test_a_mistake_is_shown_at_its_key(suite, client, old, new, field):
    with pytest.raises(CampaignError) as refusal:
        apply(client, read(FILE.replace(old, new), suite.new("campaign")))
    assert [each.field for each in refusal.value.problems] == [field]


@pytest.mark.parametrize(
    ("field", "reward", "fields"),
    [
        ("rewards[0].up_to", credit(1, up_to=5, per_amount=10), {}),
        ("rewards[0].up_to", pb.RewardTerms(**AWARD, up_to=5), {}),
        ("rewards[0].per_amount", pb.RewardTerms(**AWARD, per_amount=5), {}),
        ("rewards[0].expiry", pb.RewardTerms(**AWARD, expiry={"end_of_month": 0}), {}),
        ("rewards[0].days_in_month", credit(1, days_in_month=32), {}),
        ("rewards[0].days_in_month", credit(1, days_in_month=3, streak={"at": 1}), {}),
        ("rewards[0].per_amount", credit(1, per_amount=10), {"task": TASK}),
        ("streaks.within_dates", credit(1), {"streaks": {"within_dates": True}}),
        ("make_up.limit", credit(1), {"make_up": {"price": 1}}),
        ("make_up.within_days", credit(1), {"make_up": {"limit": 1, "within_days": 63}}),
        ("make_up", credit(1), {"make_up": {"limit": 1}, "task": TASK}),
        ("task.period", credit(1), {"task": {"times": 1}}),
        ("task.times", credit(1), {"task": {"period": "PERIOD_DAY"}}),
        ("task.total", credit(1), {"task": {"period": "PERIOD_DAY", "total": 1}, "behavior": "check_in"}),
    ],
)
def test_put_rebate_names_the_field_that_it_refuses(client, field, reward, fields):
    with invalid(f"rebate.{field}"):
        client.rebate.put_rebate(rebate={"id": "refused", "behavior": "pay", "rewards": [reward]} | fields)

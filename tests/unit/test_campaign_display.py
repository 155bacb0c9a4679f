"""What `apply` tells an operator: the differences, and the warnings about dates."""

from datetime import UTC, datetime

import pytest

from windfall.cli.campaign import Change, lint, load, messages
from windfall.cli.campaign.changes import differences

FILE = """\
campaign: c
awards:
  - {id: cash, credit: {min: 1, max: 888, unit: CNY}}
  - {id: lamp, physical: {}, cost: 6900, unit: CNY}
strategies:
  - id: s
    fallback: cash
    prizes:
      - {id: lamp, award: lamp, weight: 1, stock: 9, release: {begins: 2026-02-01, ends: 2026-02-08 00:00}}
activities:
  - {id: a, strategy: s, ends: 2026-03-01 00:00, skus: [{id: one, draws: 1, price: 500, unit: CNY}]}
  - {id: old, strategy: s, ends: 2020-01-01 00:00, free_per_day: 1, state: closed}
rebates:
  - id: r
    behavior: payment
    timezone: Etc/GMT+8
    ends: 2026-03-01 00:00
    rewards: [{credit: 2, unit: CNY, per: 100, max: 300}, {sku: one, per: 100, max: 5}]
    caps: [{per: day, credit: 1000, unit: CNY}]
rains:
  - {id: n, company: x, unit: CNY, total: 100000, count: 9, min_share: 10, max_share: 20000}
"""


@pytest.fixture
def campaign(tmp_path):
    (tmp_path / "c.yaml").write_text(FILE)
    return load(tmp_path / "c.yaml")


def test_every_amount_has_its_unit_and_nothing_else_has_one(campaign):
    definitions = [
        *(messages.award_message(award, "c") for award in campaign.awards),
        messages.activity_message(campaign.activities[0], "c", "UTC"),
        messages.rebate_message(campaign.rebates[0], "c", "UTC"),
        messages.rain_message(campaign.rains[0], "c", "UTC"),
    ]
    lines = [str(each) for message in definitions for each in differences(None, message)]
    assert {line.partition(" (")[0] for line in lines if "fen" in line} == {
        "credit.min: 0.01 CNY",
        "credit.max: 8.88 CNY",
        "cost: 69.00 CNY",
        "skus[one].price: 5.00 CNY",
        "rewards[0].credit: 0.02 CNY",
        "rewards[0].max: 3.00 CNY",
        "caps[0].credit: 10.00 CNY",
        "total: 1,000.00 CNY",
        "min_share: 0.10 CNY",
        "max_share: 200.00 CNY",
    }
    assert {"rewards[0].per: 100", "rewards[1].max: 5", "count: 9"} <= set(lines)


@pytest.mark.parametrize(
    ("now", "is_new", "expected"),
    [
        ("2026-02-01 23:59", True, []),
        ("2026-02-02 00:00", True, ["the release of lamp began"]),
        ("2026-02-08 00:00", True, ["the release of lamp ended"]),
        ("2026-02-28 23:59", False, []),
        ("2026-03-01 00:00", False, ["the activity a ended"]),
        ("2026-03-01 08:00", False, ["the activity a ended", "the rebate r ended"]),
    ],
)
def test_a_date_in_the_past_gets_a_warning(campaign, now, is_new, expected):
    strategy = messages.strategy_message(campaign.strategies[0], campaign, "UTC")
    changes = [Change("strategy", "s", "create", differences(None, strategy))] if is_new else []
    found = lint.date_warnings(campaign, changes, "UTC", datetime.fromisoformat(now).replace(tzinfo=UTC))
    assert [warning.partition(" at ")[0] for warning in found] == expected


def test_a_zone_with_a_reversed_sign_gets_a_warning(campaign):
    [warning] = lint.warnings(campaign)
    assert "Etc/GMT+8 means -08:00" in warning


SHOP = """\
campaign: c
units: [{id: stars, expires: end of next month, grace_period: 48h}]
awards: [{id: gift, credit: {min: 1, expires: 2026-01-31}}]
shop:
  - id: mug
    award: gift
    price: {CNY: 500, stars: 2}
    ends: 2026-02-01 00:00
    stock: 9
    release: {begins: 2026-01-01, daily: 1}
"""


def test_prices_and_expiry_are_shown_in_words_and_get_warnings(tmp_path):
    (tmp_path / "c.yaml").write_text(SHOP)
    campaign = load(tmp_path / "c.yaml")
    item = differences(None, messages.item_message(campaign.shop[0], "c", "UTC"))
    assert "price: 5.00 CNY (500 fen) + 2 stars" in map(str, item)
    assert [
        str(each) for each in differences(None, messages.unit_message(campaign.units[0], "c", "UTC"))
    ] == [
        "expires.months: 1 (at the end of 1 month after the one in which it is earned)",
        "expires.timezone: UTC",
        "grace_period: 2 days",
    ]
    changes, now = [Change("item", "mug", "create", item)], datetime(2026, 2, 1, tzinfo=UTC)
    assert [each.partition(" at ")[0] for each in lint.date_warnings(campaign, changes, "UTC", now)] == [
        "the item mug ended",
        "credit from the award gift expired",
        "the release of mug began",
    ]

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest

from localstack.deployment import WINDFALL
from tests.harness.forking import start, windfall
from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_CLOSED, ACTIVITY_STATE_OPEN
from windfall.api.credit.v1.credit_pb2 import Budget
from windfall.cli.campaign import CampaignError, Difference, apply, load
from windfall.errors import EtagMismatch, NotFound, Unavailable

SAMPLE = (files("windfall.cli") / "spring-festival.yaml").read_text(encoding="utf-8")
IDS = "spring|some-points|one-point|member-card|desk-lamp|console|thanks|daily-draw|one-draw|fifty-draws"
BEHAVIORS = "check_in|payment"


class Sample:
    """The sample campaign, with a prefix on its ids so that each test has its own."""

    def __init__(self, suite, folder):
        self.client, self.prefix, self.path = suite.client, suite.new("apply"), folder / "campaign.yaml"

    def id(self, name):
        return f"{self.prefix}.{name}"

    def write(self, *edits, text=SAMPLE):
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        self.path.write_text(
            re.sub(rf"(?<=[ \[])({IDS}|{BEHAVIORS})", self.id(r"\1"), text), encoding="utf-8"
        )
        return self.path

    def apply(self, *edits, text=SAMPLE, dry_run=False):
        return apply(self.client, load(self.write(*edits, text=text)), dry_run)

    def refused(self, *edits, text=SAMPLE):
        with pytest.raises(CampaignError) as refusal:
            self.apply(*edits, text=text)
        return [problem.field for problem in refusal.value.problems]

    def activity(self):
        return self.client.activity.get_activity(activity_id=self.id("spring")).activity

    def draw(self, user):
        self.client.activity.grant_draws(user_id=user, sku_id=self.id("daily-draw"))
        return self.client.activity.draw(user_id=user, activity_id=self.id("spring")).results[0]

    def assert_absent(self):
        with pytest.raises(NotFound):
            self.client.award.get_award(award_id=self.id("some-points"))


@pytest.fixture
def sample(suite, tmp_path):
    return Sample(suite, tmp_path)


def kinds(changes):
    return [change.kind for change in changes]


def test_the_sample_makes_a_campaign_that_can_be_played(suite, client, sample):
    assert kinds(sample.apply()) == [*["award"] * 6, "strategy", "blacklist", "activity", "rebate", "rebate"]
    odds = client.strategy.get_odds(strategy_id=sample.id("spring"))
    assert [prize.rate for prize in odds.prizes] == ["3%", "3%", "0.03%", "15%", "78.97%"]
    assert sample.draw("user001").award_id == sample.id("one-point")
    user = suite.new()
    client.rebate.check_in(user_id=user, behavior=sample.id("check_in"))
    assert suite.balance(user) == 10
    assert client.activity.get_quota(user_id=user, activity_id=sample.id("spring")).quota.total_left == 1


def test_a_second_apply_changes_nothing_however_the_rates_are_spelt(client, sample):
    sample.apply()
    assert sample.apply() == sample.apply(dry_run=True) == []
    assert sample.apply(("rate: 3%", "rate: 3/100"), ("15%", "0.15"), ("100000", "'100,000'")) == []
    assert client.strategy.get_strategy(strategy_id=sample.id("spring")).version == 1


def test_a_dry_run_changes_nothing_and_predicts_the_real_one(sample):
    predicted = sample.apply(dry_run=True)
    sample.assert_absent()
    assert sample.apply() == predicted


def test_a_dry_run_shows_each_difference(sample):
    sample.apply()
    edits = [("stock: 2,", "stock: 5,"), ("user002", "user003, user003"), (", stock: 100000", "")]
    predicted = sample.apply(*edits, dry_run=True)
    assert [change.differences for change in predicted] == [
        (Difference(f"prizes[{sample.id('console')}].stock", "2", "5"),),
        (Difference("users added", None, "1"),),
        (Difference(f"skus[{sample.id('one-draw')}].stock", "100000", None),),
    ]
    assert sample.apply(*edits) == predicted


def test_a_changed_award_reaches_the_draws(sample):
    sample.apply()
    edit = ("{min: 1, max: 1}", "{min: 7, max: 7}")
    predicted = sample.apply(edit, dry_run=True)
    assert kinds(predicted) == ["award", "strategy"]
    assert sample.apply(edit) == predicted
    assert sample.draw("user001").amount == 7


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        (("{award: thanks,", "{award: thank,"), "strategies[0].prizes[3].award"),
        (("{award: one-point,", "{award: absent,"), "strategies[0].blacklist.award"),
        (("fallback: some-points", "fallback: console"), "strategies[0].fallback"),
        (("strategy: spring", "strategy: absent"), "activities[0].strategy"),
        (("price: 5,", "price: 5, unit: gold,"), "activities[0].skus[1].unit"),
        (("{credit: 10}", "{sku: absent}"), "rebates[0].rewards[0].sku"),
    ],
)
def test_a_fault_that_only_the_suite_can_see_changes_nothing(sample, edit, field):
    assert sample.refused(edit) == [field]
    sample.assert_absent()


GUEST = """
campaign: spring-guest
strategies: [{id: spring-guest, prizes: [{award: thanks, weight: 1}]}]
activities: [{id: spring-guest, strategy: spring}]
rebates: [{id: spring-guest, behavior: payment, begins: 2026-02-01 08:00, rewards: [{sku: one-draw}]}]
"""


def test_another_campaign_can_use_what_it_cannot_change(sample):
    sample.apply()
    assert sample.refused(text=GUEST + "awards: [{id: thanks, code: {}}]") == ["awards[0].id"]
    assert kinds(sample.apply(text=GUEST)) == ["strategy", "activity", "rebate"]
    assert sample.apply() == []


def test_a_time_with_no_zone_follows_the_suites(client, sample):
    sample.apply()
    sample.apply(text=GUEST)
    rebate = client.rebate.get_rebate(rebate_id=sample.id("spring-guest")).rebate
    assert rebate.begin_time.ToDatetime(UTC) == datetime(2026, 2, 1, tzinfo=UTC)


def test_a_rebate_cannot_give_a_sku_that_the_same_file_drops(sample):
    sample.apply()
    dropped = ("- {id: daily-draw, draws: 1}", "")
    assert sample.refused(dropped) == ["rebates[0].rewards[1].sku", "rebates[1].rewards[0].sku"]


def test_stock_is_never_refilled_nor_set_below_what_was_taken(suite, client, sample):
    sample.apply()
    client.activity.grant_draws(user_id=suite.new(), sku_id=sample.id("one-draw"))
    assert sample.refused(("stock: 100000", "stock: 0"), ("台灯", "lamp")) == ["activities[0]"]
    assert sample.apply() == []
    assert list(client.activity.list_skus(activity_id=sample.id("spring")))[1].stock_left == 99_999


def test_a_blacklist_only_grows_and_may_be_longer_than_one_call(sample):
    sample.apply()
    crowd = ("user001, user002", ", ".join(f"bot{number}" for number in range(10_001)))
    [change] = sample.apply(crowd)
    assert change.differences == (Difference("users added", None, "10001"),)
    assert {sample.draw(user).award_id for user in ("user001", "bot10000")} == {sample.id("one-point")}


def test_a_file_that_names_no_state_reopens_nothing(client, sample):
    sample.apply()
    closed = sample.activity()
    closed.state = ACTIVITY_STATE_CLOSED
    client.activity.put_activity(activity=closed)
    assert sample.apply(("    state: open\n", "")) == []
    sample.apply()
    assert sample.activity().state == ACTIVITY_STATE_OPEN


def test_an_interrupted_apply_is_finished_by_the_next(suite, sample):
    with suite.faults.failing("UpdateBlacklist"), pytest.raises(Unavailable):
        sample.apply()
    assert kinds(sample.apply()) == ["blacklist", "activity", "rebate", "rebate"]


def test_the_command(suite, sample):
    def windfall_apply(*options):
        command = [WINDFALL, "apply", sample.path, "--target", suite.target, *options]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    sample.write(("stock: 2,", "stok: 2,"))
    refused = windfall_apply("--json")
    [problem] = json.loads(refused.stdout)["problems"]
    assert refused.returncode == 2
    assert "stok" in sample.path.read_text(encoding="utf-8").splitlines()[problem["line"] - 1]
    assert f"{sample.path}:{problem['line']}" in refused.stderr

    sample.write()
    assert "新春抽奖" in windfall_apply("--dry-run").stdout
    sample.assert_absent()
    assert len(json.loads(windfall_apply("--json").stdout)["changes"]) == 11
    assert sample.apply() == []


BUDGET = "campaign: spring\nbudgets: [{total: 100000, unit: CNY}]\n"


@pytest.mark.parametrize("existed", [True, False])
def test_a_budget_that_changes_after_the_plan_is_not_overwritten(suite, client, sample, existed):
    campaign = sample.id("spring")
    if existed:
        sample.apply(("100000", "500"), text=BUDGET)
    with ThreadPoolExecutor(1) as thread:
        with suite.faults.holding("PutAward") as planning:
            applying = thread.submit(sample.apply, text=BUDGET + "awards: [{id: some-points, nothing: {}}]")
            planning.wait_until_hit()
            client.credit.put_budget(budget=Budget(campaign=campaign, unit="CNY", total=20))
        with pytest.raises(EtagMismatch):
            applying.result()
    assert client.credit.get_budget(campaign=campaign, unit="CNY").budget.total == 20
    sample.assert_absent()


def test_amounts_and_times_are_shown_for_people_and_stay_raw_in_json(suite, sample):
    created = windfall("apply", sample.write(text=BUDGET), "--target", suite.target)
    assert "total: 1,000.00 CNY (100000 fen)" in created
    rebate = "rebates: [{id: spring, behavior: payment, begins: 2026-02-01 08:00, rewards: [{credit: 5}]}]"
    command = "apply", sample.write(("100000", "250"), text=BUDGET + rebate), "--target", suite.target
    screen = windfall(*command, "--dry-run")
    assert "total: 1,000.00 CNY (100000 fen) -> 2.50 CNY (250 fen)" in screen
    assert "begins: 2026-02-01 08:00:00 +08:00" in screen and "credit: 5 points" in screen
    budget, rebate = json.loads(windfall(*command, "--json"))["changes"]
    assert budget["differences"] == [{"field": "total", "before": "100000", "after": "250"}]
    assert {"field": "begins", "before": None, "after": "2026-02-01T00:00:00Z"} in rebate["differences"]


def test_a_rain_dated_in_the_past_gets_a_warning_before_anything_is_paid(suite, client, sample, tmp_path):
    ends = f"{suite.clock.now() + timedelta(days=1):%Y-%m-%d %H:%M}Z"
    rain = f"{{id: spring, company: spring, total: 900, count: 3, begins: 2020-01-01 20:00, ends: {ends}}}"
    command = "apply", sample.write(text=f"{BUDGET}rains: [{rain}]"), "--target", suite.target
    client.credit.grant(company_id=sample.id("spring"), amount=900)
    [warning] = json.loads(windfall(*command, "--dry-run", "--json"))["warnings"]
    assert "2020-01-01 20:00:00 +08:00" in warning and "900 points" in warning

    with suite.faults.holding("Spend") as paying:
        process = start(*command, stderr=tmp_path / "stderr")
        paying.wait_until_hit()
        assert warning in (tmp_path / "stderr").read_text(encoding="utf-8")
    process.join()
    again = json.loads(windfall(*command, "--json"))
    assert (process.exitcode, again["changes"], again["warnings"]) == (0, [], [])


def test_a_blacklist_with_no_award_gives_the_fallback_until_the_budget_is_spent(sample):
    sample.apply(
        ("{award: one-point, users", "{users"),
        ("{min: 1, max: 100}", "{min: 10}"),
        ("\nawards:", "\nbudgets: [{total: 10}]\nawards:"),
    )
    won = [sample.draw("user001").award_id for _ in range(2)]
    assert won == [sample.id("some-points"), sample.id("thanks")]


SHOP = """
campaign: spring
units: [{id: spring-star}]
budgets: [{total: 100, unit: spring-star}]
awards:
  - {id: some-points, credit: {min: 1, unit: spring-star, expires: end of month}}
  - {id: desk-lamp, physical: {}, cost: 3, unit: spring-star}
strategies: [{id: spring, prizes: [{award: desk-lamp, weight: 1}]}]
activities:
  - {id: spring, strategy: spring, skus: [{id: one-draw, draws: 1, price: {CNY: 1, spring-star: 2}}]}
shop:
  - {id: spring-one, award: some-points, price: 500, stock: 100, purchase_limit: 1}
  - {id: spring-two, award: desk-lamp, price: {points: 5, spring-star: 1}}
rebates:
  - id: spring
    behavior: payment
    rewards: [{credit: 5, unit: spring-star, expires: 30 days}]
    caps: [{per: day, credit: 9, unit: spring-star}]
"""


def test_a_file_can_use_the_units_and_sell_the_awards_that_it_declares(client, sample):
    predicted = sample.apply(text=SHOP, dry_run=True)
    assert kinds(predicted) == [
        "unit",
        "budget",
        "award",
        "award",
        "strategy",
        "activity",
        "item",
        "item",
        "rebate",
    ]
    assert predicted[0].differences == ()
    with pytest.raises(NotFound):
        client.credit.get_unit(unit_id=sample.id("spring-star"))
    assert sample.apply(text=SHOP) == predicted
    assert sample.apply(text=SHOP) == []

    client.activity.end_campaign(campaign=sample.id("spring"))
    assert sample.apply(text=SHOP) == []
    [reopened] = sample.apply(("price: 500", "price: 500, state: open"), text=SHOP)
    assert reopened.differences == (Difference("state", "closed", "open"),)


def test_a_changed_award_reaches_the_shop(suite, client, sample):
    sample.apply(text=SHOP)
    edit = ("min: 1,", "min: 7,")
    predicted = sample.apply(edit, text=SHOP, dry_run=True)
    assert kinds(predicted) == ["award", "item"]
    assert sample.apply(edit, text=SHOP) == predicted
    user = suite.user_with(500)
    client.activity.redeem(user_id=user, item_id=sample.id("spring-one"))
    suite.wait_for_events()
    assert suite.balance(user, sample.id("spring-star")) == 7


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        (("100, unit: spring-star", "100, unit: gold"), "budgets[0].unit"),
        (("1, unit: spring-star", "1, unit: gold"), "awards[0].credit.unit"),
        (("CNY: 1", "gold: 1"), "activities[0].skus[0].price.gold"),
        (("spring-star: 2", "gold: 2"), "activities[0].skus[0].price.gold"),
        (("price: 500", "price: 500, unit: gold"), "shop[0].unit"),
        (("price: 500", f"price: {10**14}"), "shop[0].price"),
        (("spring-star: 1", "gold: 1"), "shop[1].price.gold"),
        (("award: some-points", "award: absent"), "shop[0].award"),
        (("9, unit: spring-star", "9, unit: gold"), "rebates[0].caps[0].unit"),
    ],
)
def test_an_unknown_unit_or_award_is_refused_where_it_is_named(sample, edit, field):
    assert sample.refused(edit, text=SHOP) == [field]
    sample.assert_absent()


def test_a_rain_in_a_new_unit_is_told_how_to_get_its_funds(client, sample):
    text = SHOP + "rains: [{id: spring, company: spring, unit: spring-star, total: 9, count: 3}]"
    with pytest.raises(CampaignError, match="first apply the file without this rain"):
        sample.apply(text=text, dry_run=True)
    sample.apply(text=SHOP)
    client.credit.grant(company_id=sample.id("spring"), unit=sample.id("spring-star"), amount=9)
    assert kinds(sample.apply(text=text)) == ["rain"]

"""The gacha banner and the members' day, as their files have them."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from tests.harness.activities import Fair
from tests.harness.forking import windfall
from tests.harness.operating import command
from windfall.cli.campaign import apply, load, warnings
from windfall.cli.simulate.engine import Workload, run_simulation
from windfall.cli.simulate.spec import build_spec
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import recompute
from windfall.errors import InvalidArgument, NotFound, NotInSegment
from windfall.query.web.raffle import read_raffle

GACHA, MEMBERS = (
    Path(__file__).parents[2] / f"examples/campaigns/{n}.yaml" for n in ("gacha-banner", "members-day")
)
FIVE_STARS = "gacha-comet", "gacha-standard"


def simulated(path, users, draws, days=1, segment=""):
    spec = build_spec(load(path), "", 0, segment)
    return run_simulation(spec, Workload(users, draws, days), lambda done: None)


def verified(client, user, activity_id, *strategy_ids):
    for strategy_id in strategy_ids:
        client.strategy.retire_version(strategy_id=strategy_id, version=1)
        client.strategy.reveal_seed(strategy_id=strategy_id, version=1)
    result = recompute(Proof.fetch(client, user, activity_id), [])
    assert result.faults == []
    return result.verified


def applied(suite, path, tmp_path):
    """Applying it again changes nothing, and nor does applying its export. A renamed copy applies too."""
    campaign, exported = load(path), tmp_path / "exported.yaml"
    assert list(warnings(campaign)) == []
    assert apply(suite.client, campaign) and not apply(suite.client, campaign)
    exported.write_text(command(suite, "export", campaign.campaign))
    assert apply(suite.client, load(exported)) == []
    exported.write_text(command(suite, "export", campaign.campaign, "--rename", "copy"))
    assert campaign.campaign.partition("-")[0] not in exported.read_text().replace("copy-members", "")
    assert apply(suite.client, load(exported), dry_run=True)


def test_the_banner_keeps_its_promises_in_real_draws_that_verify(suite, client, tmp_path):
    applied(suite, GACHA, tmp_path)
    client.award.add_codes(award_id="gacha-four", codes=[f"four-{n}" for n in range(100)])
    for award_id in FIVE_STARS:
        client.award.add_codes(award_id=award_id, codes=[f"five-{n}" for n in range(20)])
    user, won = suite.user_with(1600 * 18), []
    for _ in range(18):
        client.activity.exchange(user_id=user, sku_id="gacha-ten")
        ten = [
            each.award_id
            for each in client.activity.draw(user_id=user, activity_id="gacha", count=10).results
        ]
        assert set(ten) != {"gacha-three"}
        won += [each for each in ten if each in FIVE_STARS]
        progress = client.activity.list_prizes(activity_id="gacha", user_id=user).pity[0]
        assert progress.featured_next == (won[-1:] == ["gacha-standard"])
    assert "gacha-comet" in won and ("gacha-standard",) * 2 not in pairwise(won)
    assert verified(client, user, "gacha", "gacha") == 180


def test_the_banner_simulates_to_its_published_rates():
    won = simulated(GACHA, users=4, draws=10_000).won
    five_stars = sum(won[each] for each in FIVE_STARS)
    assert five_stars / 40_000 == pytest.approx(0.016, rel=0.04)
    assert won["gacha-comet"] / five_stars == pytest.approx(2 / 3, abs=0.03)


@pytest.fixture
def one_month(suite):
    with suite.clock.stopped():
        yield


def test_a_file_is_warned_if_a_segments_strategy_counts_wins_differently(tmp_path):
    (path := tmp_path / "day.yaml").write_text(MEMBERS.read_text().replace("per: month", "per: week", 1))
    assert len(found := list(warnings(load(path)))) == 4
    assert found[0] == (
        "members-day limits the wins of members-earbuds (per: month), "
        "but those under its strategy members-odds don't count"
    )


def test_a_limit_among_an_award_that_does_not_exist_is_refused(suite, client):
    strategy = client.strategy.get_strategy(strategy_id=Fair(suite).id).strategy
    award_id, tree = strategy.prizes[0].award_id, strategy.trees.add(id="one")
    tree.nodes.add(name="first", max_wins=1, among_award_ids=[award_id, "typo"], on_fail="sorry")
    tree.nodes.add(name="sorry", award_id=award_id)
    del strategy.prizes[:]
    strategy.prizes.add(award_id=award_id, weight=1, tree_id="one")
    with pytest.raises(NotFound, match="typo"):
        client.strategy.put_strategy(strategy=strategy)


def test_a_member_wins_one_big_prize_a_month_whichever_wheel_they_use(suite, client, tmp_path, one_month):
    applied(suite, MEMBERS, tmp_path)
    user = suite.user_with(310_000)
    playing = {"user_id": user, "activity_id": "members-day"}
    with pytest.raises(NotInSegment):
        client.activity.draw(**playing)
    for _ in range(2):  # the chance of no big prize in 200 draws is below 10^-10
        client.activity.exchange(user_id=user, sku_id="members-vip-pack", segments=["vip"])
        client.activity.draw(**playing, count=100, segments=["vip"])
    client.activity.draw(**playing, count=3, segments=["member"])
    assert [each.capped for each in client.activity.list_prizes(**playing, segments=["member"]).prizes] == [
        True,
        True,
        False,
    ]
    client.activity.redeem(user_id=user, item_id="members-phone", segments=["vip"])
    assert (
        sum(client.strategy.get_stock(stock_id=id).taken for id in ("members-phones", "members-earbuds")) == 2
    )
    suite.clock.advance(days=31)
    assert not any(each.capped for each in client.activity.list_prizes(**playing, segments=["member"]).prizes)
    assert verified(client, user, "members-day", "members-odds", "members-vip-odds") == 203


def test_a_simulation_takes_a_segments_odds_the_shared_stock_and_the_calendar():
    assert simulated(MEMBERS, users=1000, draws=3, segment="vip").won["members-phone"] == 20
    assert simulated(MEMBERS, users=1000, draws=3, segment="member").won["members-phone"] < 10
    won = simulated(MEMBERS, users=1, draws=3650, days=365, segment="vip").won
    assert 11 <= won["members-phone"] + won["members-earbuds"] <= 13
    with pytest.raises(InvalidArgument, match="must be one of member, vip"):
        simulated(MEMBERS, users=1, draws=1, segment="typo")


def test_the_board_has_the_stock_of_every_segments_strategy_once(suite, client):
    fair, vip = Fair(suite), Fair(suite)
    vip.only_lamps(stock=7)
    fair.only_lamps(stock=3)
    activity = client.activity.get_activity(activity_id=fair.id).activity
    for segment in ("vip", "staff"):
        activity.segment_odds.add(segment=segment, strategy_id=vip.id)
    client.activity.put_activity(activity=activity)
    stock = suite.run(read_raffle(suite.app("query"), fair.id))["stock"]
    assert [each["total"] for each in stock if each["kind"] == "prize"] == [3, 7]


def test_a_simulation_of_the_seven_days_pays_its_cycles_its_month_and_its_task(tmp_path):
    text = GACHA.with_name("seven-day-check-in.yaml").read_text()
    path = tmp_path / "days.yaml"

    def simulate(begins, more=""):
        dates = f"    begins: {begins} 00:00\n    behavior:"
        path.write_text(text.replace("    behavior:", dates).replace("    streaks:", f"{more}    streaks:"))
        reports = json.loads(windfall("simulate", path, "--users", 10, "--days", 28, "--json"))["rebates"]
        return [[(each["times"], each["cost"], each["most"]) for each in one["rewards"]] for one in reports]

    assert simulate("2027-02-01") == [
        [(28, 1400, 1400), (4, 400, 400), (4, 2160, 3520), (1, 0, 0)],
        [(4, 1200, 1200)],
    ]
    assert simulate("2027-02-15")[0][3] == (0, 0, 0)  # 14 days in each of two months
    capped = simulate("2027-02-01", "    caps: [{per: week, credit: 32}]\n")[0]
    assert capped[:3] == [(20, 880, 880), (4, 400, 400), (0, 0, 0)]
    assert "seven-days-mug" in windfall("simulate", path)

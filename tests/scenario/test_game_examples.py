"""The gacha banner and the members' day, as their files have them."""

from itertools import pairwise
from pathlib import Path

import pytest

from tests.harness.operating import command
from windfall.cli.campaign import apply, load, warnings
from windfall.cli.simulate.engine import Workload, run_simulation
from windfall.cli.simulate.spec import build_spec
from windfall.cli.verify.proof import Proof
from windfall.cli.verify.recompute import recompute
from windfall.errors import InvalidArgument, NotInSegment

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


def test_a_member_wins_one_big_prize_a_month_whichever_wheel_they_use(suite, client, tmp_path):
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

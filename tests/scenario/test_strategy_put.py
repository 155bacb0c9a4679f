import pytest

from tests.harness import at_once, invalid
from tests.scenario.strategies import raffle as raffle
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.api.strategy.v1.strategy_pb2 import Milestone, Prize
from windfall.errors import EtagMismatch, InvalidArgument, NotFound, OwnedByAnotherCampaign, StockBelowTaken


def test_a_strategy_comes_back_normalised_and_other_spellings_change_nothing(raffle):
    def put(rate):
        return raffle.put(
            Prize(award_id=raffle.lamp, rate=rate, stock=0),
            Prize(id="no-luck", award_id=raffle.thanks, rate="rest"),
            milestones=[Milestone(at=at, award_ids=[raffle.lamp]) for at in (20, 10)],
            blacklist_award_id="",
        )

    first = put("0.03")
    assert (first.change, first.version) == (CHANGE_CREATED, 1)
    assert [(each.id, each.rate) for each in first.strategy.prizes] == [
        (raffle.lamp, "3%"),
        ("no-luck", "rest"),
    ]
    assert [each.at for each in first.strategy.milestones] == [10, 20]
    assert first.strategy.blacklist_award_id == raffle.points
    stored = raffle.api.get_strategy(strategy_id=raffle.id)
    assert (stored.strategy, stored.etag, stored.version) == (first.strategy, first.etag, 1)
    for again in (put("3%"), put("3/100"), raffle.api.put_strategy(strategy=stored.strategy)):
        assert (again.change, again.etag, again.version) == (CHANGE_UNCHANGED, first.etag, 1)


def test_the_odds_show_exact_weights_stock_and_conditions(raffle):
    raffle.put(
        Prize(award_id=raffle.lamp, rate="0.1", stock=5, unlock_after=2, image="slice.png"),
        Prize(award_id=raffle.thanks, rate="0.15"),
        Prize(award_id=raffle.points, rate="rest"),
        milestones=[Milestone(at=1, award_ids=[raffle.lamp])],
    )
    assert raffle.won() == ["lamp"]
    odds = raffle.odds()
    lamp, thanks, _ = odds.prizes
    assert [(each.weight, each.rate) for each in odds.prizes] == [(2, "10%"), (3, "15%"), (15, "75%")]
    assert (odds.version, odds.total_weight, odds.fallback.credit.max) == (1, 20, 100)
    assert (lamp.stock, lamp.stock_left, lamp.unlock_after) == (5, 4, 2)
    assert (lamp.image, lamp.award.image) == ("slice.png", "lamp.png")
    assert not thanks.HasField("stock_left")
    assert odds.milestones == [Milestone(at=1, award_ids=[raffle.lamp])]


def test_equal_weights_are_exact_thirds(raffle):
    raffle.put(*(Prize(award_id=each, weight=7) for each in (raffle.lamp, raffle.thanks, raffle.points)))
    assert [(each.weight, each.rate) for each in raffle.odds().prizes] == [(1, "1/3")] * 3


def test_only_a_change_that_alters_draws_makes_a_version_and_old_ones_keep_their_terms(raffle):
    raffle.only_lamps(stock=5)
    retitled = raffle.only_lamps(stock=6, title="Spring")
    assert (retitled.change, retitled.version) == (CHANGE_UPDATED, 1)

    raffle.award("lamp", code={})
    assert raffle.roll("ann")[0].award.HasField("physical")
    copied = raffle.only_lamps(stock=6, title="Spring")
    assert (copied.change, copied.version) == (CHANGE_UPDATED, 2)

    assert raffle.put(Prize(award_id=raffle.thanks, weight=1)).version == 3
    assert raffle.api.get_current_version(strategy_id=raffle.id).version == raffle.odds().version == 3
    kinds = [raffle.roll(f"user{n}", version=n)[0].award.WhichOneof("terms") for n in (1, 2, 3)]
    assert kinds == ["physical", "code", "nothing"]


def test_stock_is_a_lifetime_total(raffle):
    raffle.only_lamps(stock=2)
    assert raffle.won("ann", 3) == ["lamp", "lamp", "points"]
    raffle.only_lamps(stock=2)
    assert raffle.won("bob") == ["points"]
    for validate_only in (True, False):
        with pytest.raises(StockBelowTaken):
            raffle.only_lamps(stock=1, validate_only=validate_only)
    assert raffle.api.get_strategy(strategy_id=raffle.id).strategy.prizes[0].stock == 2
    raffle.only_lamps(stock=7)
    assert raffle.won("cat", 6) == ["lamp"] * 5 + ["points"]


def test_what_was_taken_outlives_the_prize_and_its_limit(raffle):
    raffle.only_lamps(stock=1)
    assert raffle.won("ann") == ["lamp"]
    raffle.put(Prize(award_id=raffle.thanks, weight=1))
    assert raffle.won("bob", version=1) == ["points"]
    raffle.only_lamps(stock=None)
    assert raffle.won("cat", version=1) == raffle.won("dan", version=3) == ["lamp"]
    raffle.only_lamps(stock=3)
    assert raffle.lamps_left() == 1


def test_validating_stores_nothing_and_needs_no_awards(raffle):
    unknown = Prize(award_id="not-yet", rate="rest")
    assert raffle.put(unknown, validate_only=True).change == CHANGE_CREATED
    with pytest.raises(NotFound) as refusal:
        raffle.put(unknown)
    assert refusal.value.metadata == {"kind": "award", "id": "not-yet"}
    for rpc in ("get_strategy", "get_current_version", "get_odds", "update_blacklist"):
        with pytest.raises(NotFound):
            getattr(raffle.api, rpc)(strategy_id=raffle.id)

    raffle.only_lamps(stock=1)
    assert raffle.only_lamps(stock=1, validate_only=True).change == CHANGE_UNCHANGED
    assert raffle.only_lamps(stock=None, validate_only=True).version == 2
    assert (raffle.odds().version, raffle.lamps_left()) == (1, 1)


def test_a_stale_etag_or_another_campaign_changes_nothing(raffle):
    etag = raffle.only_lamps(stock=1, campaign="ours").etag
    raffle.only_lamps(stock=2, campaign="ours", etag=etag)
    with pytest.raises(EtagMismatch):
        raffle.only_lamps(stock=3, campaign="ours", etag=etag)
    with pytest.raises(OwnedByAnotherCampaign):
        raffle.only_lamps(stock=3, campaign="theirs")
    assert raffle.lamps_left() == 2


def test_racing_puts_number_their_versions_without_a_gap_or_a_twin(raffle):
    same = at_once(lambda _: raffle.only_lamps(stock=1), range(8))
    assert sorted(each.change for each in same) == [CHANGE_CREATED] + [CHANGE_UNCHANGED] * 7
    different = at_once(lambda n: raffle.put(Prize(award_id=raffle.lamp, weight=1, unlock_after=n)), range(8))
    assert sorted(each.version for each in different) == list(range(2, 10))


def test_rates_that_miss_100_percent_are_refused_with_their_total(raffle):
    with pytest.raises(InvalidArgument) as refusal:
        raffle.put(Prize(award_id=raffle.lamp, rate="0.03%"), Prize(award_id=raffle.thanks, rate="97%"))
    assert (refusal.value.metadata["field"], refusal.value.metadata["total"]) == ("strategy.prizes", "97.03%")


@pytest.mark.parametrize(
    ("prize", "fields", "field"),
    [
        ({"rate": "rest"}, {"id": ""}, "id"),
        ({"rate": "rest"}, {"title": "x" * 257}, "title"),
        ({"rate": "rest"}, {"fallback_award_id": " x"}, "fallback_award_id"),
        ({"rate": "rest"}, {"milestones": [{"at": 1}]}, "milestones[0].award_ids"),
        ({"rate": "rest", "stock": 1}, {"fallback_award_id": ""}, "fallback_award_id"),
        ({}, {}, "prizes[0].rate"),
        ({"rate": ""}, {}, "prizes[0].rate"),
        ({"rate": "rest", "award_id": ""}, {}, "prizes[0].award_id"),
        ({"rate": "rest", "image": "x" * 2049}, {}, "prizes[0].image"),
    ],
)
def test_bad_input_is_refused_by_name(raffle, prize, fields, field):
    with invalid(f"strategy.{field}"):
        raffle.put(Prize(**{"award_id": raffle.lamp} | prize), **fields)
    with pytest.raises(NotFound):
        raffle.odds()

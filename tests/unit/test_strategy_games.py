"""A featured prize, a pity that better prizes reset, and limits on wins across awards and by the calendar."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.unit.strategies import awards, decide_draws, prize, version
from windfall.errors import InvalidArgument
from windfall.raffle.codec import PLAN_JSON, encode_plan
from windfall.raffle.domain.draws import Draw, Picker, Prize
from windfall.raffle.domain.guarantees import Milestone
from windfall.raffle.domain.rules.fixed_award import FixedAwardRule
from windfall.raffle.domain.rules.max_wins import MaxWinsRule
from windfall.strategy.domain.availability import Outlook, StockLevel
from windfall.strategy.domain.planning import NodeSpec, PitySpec
from windfall.strategy.domain.promises import promises
from windfall.values.periods import CapPeriod

FEATURED = PitySpec("top", ("star", "other"), within=4, featured=("star",))
TOP = PitySpec("top", ("top",), within=90, soft_from=74, soft_step="6%")
LOWER = PitySpec("lower", ("lower",), within=10, also_reset_by=("top",))
TIERS = prize("top", "0.6%"), prize("lower", "5.1%"), prize("thanks", "rest")


def banner(**star):
    return version(prize("star", 1, **star), prize("other", 1), prize("thanks", 6), pity=[FEATURED])


def capped(rule, *names):
    tree = [NodeSpec("cap", rule, on_fail="sorry"), NodeSpec("sorry", FixedAwardRule(Prize("", "points")))]
    return version(*(prize(name, 1, tree_id="t") for name in names), trees={"t": tree})


def test_of_two_equal_prizes_the_featured_one_is_two_thirds_and_the_other_never_comes_twice():
    won = [each for each in awards(decide_draws(banner(), 20_000)) if each != "thanks"]
    assert won.count("star") / len(won) == pytest.approx(2 / 3, abs=0.012)
    assert ("other", "other") not in pairwise(won)


def test_while_the_featured_prize_is_sold_out_the_other_is_won_and_it_stays_owed():
    rules = banner(stock=9)
    dry = decide_draws(rules, 12, {"star": 0})
    assert awards(dry).count("other") > 1
    later = awards(decide_draws(rules, 4, {"star": 9}, number=13, state=dry.state))
    assert next(each for each in later if each != "thanks") == "star"


@pytest.mark.parametrize("left", [0, 1])
def test_a_featured_prize_that_is_owed_is_promised_only_while_it_can_be_won(left):
    rules = banner(stock=9)
    state = decide_draws(rules, 12, {"star": 0}).state
    outlook = Outlook(rules, Draw("", "", 13, state=state), {"star": StockLevel(left, left)}, {})
    [promised], _ = promises(outlook, state, None)
    assert promised.featured_next == bool(left)


def test_a_milestone_that_names_only_the_other_prize_gives_it():
    prizes = prize("star", 1), prize("other", 1)
    rules = version(*prizes, pity=[FEATURED], milestones=[Milestone(1, ("other",), "every")])
    assert awards(decide_draws(rules, 3)) == ["other"] * 3


@pytest.mark.parametrize("pity", [[TOP, LOWER], [LOWER, TOP]])
def test_a_lower_tier_leaves_the_top_prize_on_exactly_the_draws_that_it_had_alone(pity):
    alone, beside = (awards(decide_draws(version(*TIERS, pity=each), 6000)) for each in ([TOP], pity))
    assert [each == "top" for each in beside] == [each == "top" for each in alone]
    assert Counter(alone)["top"] / 6000 == pytest.approx(0.016, rel=0.15)
    good = [0] + [number for number, each in enumerate(beside, 1) if each != "thanks"]
    assert max(later - earlier for earlier, later in pairwise(good)) == 10


@pytest.mark.parametrize("pity", [[TOP, LOWER], [LOWER, TOP]])
def test_when_both_tiers_are_due_the_top_prize_pays_them_both(pity):
    rules, state = version(*TIERS, pity=pity), {"dry:top": 89, "dry:lower": 9}
    result = decide_draws(rules, 1, state=state)
    assert [(each.picker, each.award_id) for each in result.decisions] == [(Picker.PITY, "top")]
    assert result.state == {"dry:top": 0, "dry:lower": 0}
    of_pity, _ = promises(Outlook(rules, Draw("", "", 1, state=state), {}, {}), state, None)
    assert [each.draws_to_go for each in of_pity] == [1, 1]


def test_the_odds_of_a_draw_on_which_the_lower_tier_is_due_keep_the_top_prizes_rate():
    outlook = Outlook(version(*TIERS, pity=[TOP, LOWER]), Draw("", "", 1, state={"dry:lower": 9}), {}, {})
    assert outlook.rates() == {"top": Fraction(6, 1000), "lower": Fraction(994, 1000)}


def test_one_prize_a_person_among_three_tiers():
    tiers = "first", "second", "third"
    assert awards(decide_draws(capped(MaxWinsRule(1, tiers), *tiers), 200)).count("points") == 199


@pytest.mark.parametrize(
    ("period", "days_with_a_win"),
    [("day", [28, 29, 31, 1, 2]), ("week", [28, 29]), ("month", [28, 1]), (None, [28])],
)
def test_wins_are_counted_by_the_calendar(period, days_with_a_win):
    rules, state, won = capped(MaxWinsRule(1, per=period and CapPeriod(period)), "lamp"), {}, []
    for day in ("2027-03-28", "2027-03-29", "2027-03-31", "2027-04-01", "2027-04-02", "2027-03-30"):
        result = decide_draws(rules, 2, state=state, day=day)  # the first is a Sunday; the last goes back
        state, won = result.state, won + [int(day[-2:])] * awards(result).count("lamp")
    assert won == days_with_a_win and len(state) <= 2


def test_a_limit_for_a_period_leaves_something_to_win_only_if_another_period_is_to_come():
    rules = capped(MaxWinsRule(1, per=CapPeriod.MONTH), "lamp")
    state = decide_draws(rules, 1, day="2027-03-01").state
    outlook = Outlook(rules, Draw("", "", 2, state=state, day="2027-03-01"), {}, {})
    assert [outlook.has_nothing_left(last_day=day) for day in ("2027-03-31", "2027-04-01")] == [True, False]


def test_a_plan_names_only_the_later_fields_that_it_uses():
    plain = capped(MaxWinsRule(1), "lamp").plan
    assert '"rule":{"most":1,"kind":"max_wins"}' in encode_plan(plain)
    assert '"rise":0,"out_of":1,"featured":["star"]}' in encode_plan(banner().plan)
    for plan in (plain, banner().plan, capped(MaxWinsRule(1, ("lamp",), CapPeriod.WEEK), "lamp").plan):
        assert PLAN_JSON.validate_json(encode_plan(plan)) == plan


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"featured": ("lower",)}, "featured_award_ids[0]"),
        ({"featured": ("top", "top")}, "featured_award_ids[1]"),
        ({"also_reset_by": ("top",)}, "also_reset_by_award_ids[0]"),
        ({"also_reset_by": ("lower", "typo")}, "also_reset_by_award_ids[1]"),
    ],
)
def test_a_pity_that_names_the_wrong_award_is_refused(terms, field):
    with pytest.raises(InvalidArgument) as refusal:
        version(*TIERS, pity=[PitySpec("top", ("top",), within=9, **terms)])
    assert refusal.value.metadata["field"] == f"strategy.pity[0].{field}"


def test_a_limit_counts_an_award_that_only_another_segments_strategy_gives():
    rule = MaxWinsRule(1, ("lamp", "phone"))
    as_vip = decide_draws(capped(rule, "phone"), 1)
    lapsed = decide_draws(capped(rule, "lamp"), 1, number=2, state=as_vip.state)
    assert awards(as_vip) + awards(lapsed) == ["phone", "points"]


def test_a_limit_that_names_an_award_twice_is_refused():
    with pytest.raises(InvalidArgument, match=r"nodes\[0\].among_award_ids\[1\]: 'lamp' is named twice"):
        capped(MaxWinsRule(1, ("lamp", "lamp")), "lamp")

from dataclasses import replace

import pytest

from windfall.errors import LimitExceeded
from windfall.rebate.domain.rules import MAX_OPEN_RULES, Behavior, Roster, Rule, Terms, earned

RULE = Rule("pay", "spring", "payment", (Terms("draw"),), begins=100, ends=200, min_amount=1000)


@pytest.mark.parametrize(
    ("behavior", "met"),
    [
        (Behavior("payment", 1000, 100), True),
        (Behavior("payment", 10**15, 199), True),
        (Behavior("payment", 999, 150), False),
        (Behavior("payment", 1000, 99), False),
        (Behavior("payment", 1000, 200), False),
        (Behavior("Payment", 1000, 150), False),
    ],
)
def test_a_rule_needs_its_behavior_its_window_and_its_least_amount(behavior, met):
    assert RULE.is_met_by(behavior) is met


def test_a_rule_that_is_not_open_pays_nothing():
    assert earned([replace(RULE, is_open=False)], Behavior("payment", 1000, 150)) == []


def test_a_rule_with_no_limits_is_met_by_an_amount_of_zero_at_any_time():
    rule = Rule("daily", "", "check_in", (Terms(unit="points", amount=10),))
    assert all(rule.is_met_by(Behavior("check_in", 0, time)) for time in (0, 2**62))


def test_every_rule_that_is_met_pays_all_its_rewards_in_a_fixed_order():
    ten = Terms(unit="points", amount=10)
    twice = replace(RULE, id="a-twice", rewards=(ten, ten))
    too_high = replace(RULE, id="big", min_amount=5000)
    met = earned([RULE, too_high, twice], Behavior("payment", 1000, 150))
    assert [(rule, [each.terms for each in gifts]) for rule, gifts in met] == [
        (twice, [ten, ten]),
        (RULE, [Terms("draw")]),
    ]


def test_a_roster_keeps_each_id_once_and_whole():
    roster = Roster("payment").including("b c").including("a\u2028z").including("b c")
    assert roster.rule_ids == ["a\u2028z", "b c"]
    assert roster.without("b c").without("a\u2028z").rule_ids == []


def test_a_full_roster_takes_no_new_rule():
    roster = Roster("payment", "\n".join(f"{n:02}" for n in range(MAX_OPEN_RULES)))
    assert roster.including("00") == roster
    with pytest.raises(LimitExceeded):
        roster.including("new")

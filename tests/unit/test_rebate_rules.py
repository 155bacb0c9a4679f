"""Which rules a behaviour meets, and the index of open rules."""

from dataclasses import replace

import pytest

from windfall.errors import LimitExceeded
from windfall.rebate.domain.rules import (
    MAX_OPEN_RULES,
    Behavior,
    OpenRuleIndex,
    RebateRule,
    RewardSpec,
    earnings_by_rule,
)

RULE = RebateRule("pay", "spring", "payment", (RewardSpec("draw"),), begins=100, ends=200, min_amount=1000)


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
def test_a_rule_needs_its_behavior_its_window_and_its_min_amount(behavior, met):
    assert bool(RULE.earnings(behavior)) is met


def test_a_rule_that_is_not_open_pays_nothing():
    assert earnings_by_rule([replace(RULE, is_open=False)], Behavior("payment", 1000, 150)) == []


def test_a_rule_with_no_limits_is_met_by_an_amount_of_zero_at_any_time():
    rule = RebateRule("daily", "", "check_in", (RewardSpec(unit="points", amount=10),))
    assert all(rule.earnings(Behavior("check_in", 0, time)) for time in (0, 2**62))


def test_every_rule_that_is_met_pays_all_its_rewards_in_a_fixed_order():
    ten = RewardSpec(unit="points", amount=10)
    twice = replace(RULE, id="a-twice", rewards=(ten, ten))
    too_high = replace(RULE, id="big", min_amount=5000)
    met = earnings_by_rule([RULE, too_high, twice], Behavior("payment", 1000, 150))
    assert [(rule, [each.spec for each in earnings]) for rule, earnings in met] == [
        (twice, [ten, ten]),
        (RULE, [RewardSpec("draw")]),
    ]


def test_the_index_keeps_each_id_once_and_whole():
    index = OpenRuleIndex("payment").including("b c").including("a\u2028z").including("b c")
    assert index.rule_ids == ["a\u2028z", "b c"]
    assert index.without("b c").without("a\u2028z").rule_ids == []


def test_a_full_index_takes_no_new_rule():
    index = OpenRuleIndex("payment", "\n".join(f"{n:02}" for n in range(MAX_OPEN_RULES)))
    assert index.including("00") == index
    with pytest.raises(LimitExceeded):
        index.including("new")

"""The three ways to split a total."""

from collections import Counter
from itertools import pairwise
from random import Random
from statistics import fmean, pstdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windfall.errors import InvalidArgument
from windfall.redpacket.domain.splits import MAX_SHARES, Split, SplitSpec, split_total

every_split = pytest.mark.parametrize("split", Split)


def by_position(split, total, count, rounds):
    random = Random(7)
    return list(
        zip(*(split_total(SplitSpec(split, total, count), random) for _ in range(rounds)), strict=True)
    )


def test_100_in_18_equal_shares_is_ten_6s_and_eight_5s():
    assert Counter(split_total(SplitSpec(Split.EQUAL, 100, 18), Random(1))) == {6: 10, 5: 8}


@every_split
@pytest.mark.parametrize(
    ("total", "count", "field"),
    [
        (10, 15, "total"),
        (0, 1, "total"),
        (-5, 1, "total"),
        (10, 0, "count"),
        (10, -1, "count"),
        (10**9, MAX_SHARES + 1, "count"),
    ],
)
def test_an_impossible_split_names_its_field(split, total, count, field):
    with pytest.raises(InvalidArgument) as refusal:
        split_total(SplitSpec(split, total, count), Random(1))
    assert refusal.value.metadata["field"] == field


@every_split
@pytest.mark.parametrize(("total", "count"), [(1, 1), (2, 2), (10, 10), (10, 3), (11, 10)])
def test_a_tight_total_gives_no_share_of_0(split, total, count):
    assert min(min(shares) for shares in by_position(split, total, count, 500)) >= 1


@every_split
@settings(derandomize=True, deadline=None)
@given(count=st.integers(1, 300), spare=st.integers(0, 50) | st.integers(0, 10**15 - 300), seed=st.integers())
def test_shares_are_positive_and_sum_to_the_total(split, count, spare, seed):
    shares = split_total(SplitSpec(split, count + spare, count), Random(seed))
    assert (len(shares), sum(shares)) == (count, count + spare)
    assert min(shares) >= 1
    assert split != Split.EQUAL or max(shares) - min(shares) <= 1


@every_split
def test_the_largest_packet_is_split_exactly(split):
    shares = split_total(SplitSpec(split, 10**15, MAX_SHARES), Random(1))
    assert (len(shares), sum(shares)) == (MAX_SHARES, 10**15)
    assert min(shares) >= 1


@pytest.mark.parametrize("split", [Split.FAIR, Split.EQUAL])
@pytest.mark.parametrize(("total", "count"), [(19, 10), (100, 20)])
def test_every_position_has_the_same_mean(split, total, count):
    rounds = 10_000
    for shares in by_position(split, total, count, rounds):
        assert abs(fmean(shares) - total / count) <= 4 * pstdev(shares) / rounds**0.5


def test_fair_shares_spread_from_1_to_about_twice_the_mean():
    seen = Counter(split_total(SplitSpec(Split.FAIR, 100_000, 10_000), Random(1)))
    assert all(seen[amount] > 200 for amount in range(1, 19))
    assert sum(times for amount, times in seen.items() if amount > 20) < 20


def test_speed_favours_early_grabs():
    means = [fmean(shares) for shares in by_position(Split.SPEED, 10_000, 6, 2_000)]
    assert all(early > 1.5 * late for early, late in pairwise(means[:-1]))


@pytest.mark.parametrize("split", Split)
@given(st.integers(1, 40), st.integers(1, 50), st.integers(0, 50), st.floats(0, 1), st.integers())
def test_shares_keep_within_any_bounds_that_can_be_met(split, count, least, width, fill, seed):
    total = count * least + int(count * width * fill)
    shares = split_total(SplitSpec(split, total, count, least, least + width), Random(seed))
    assert (sum(shares), len(shares)) == (total, count)
    assert least <= min(shares) and max(shares) <= least + width

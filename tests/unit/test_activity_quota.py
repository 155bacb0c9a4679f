"""The rules of a user's quota."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windfall.activity.domain.quota import DailySpec, Quota
from windfall.errors import QuotaExhausted

EMPTY = Quota("ann", "spring").as_of("2026-01-30")


def left(quota):
    left = quota.left(DailySpec())
    return left.total, left.month, left.available


def take(quota, count):
    return quota.take(count, DailySpec())[0]


def test_a_sku_adds_to_the_total_and_raises_both_caps():
    quota = EMPTY.add(50, per_day=20, per_month=30)
    assert left(quota) == (50, 30, 20)
    assert left(quota.add(1, per_day=1, per_month=1)) == (51, 31, 21)


def test_days_and_months_start_afresh_and_the_total_does_not():
    quota = take(EMPTY.add(50, per_day=20, per_month=30), 20)
    assert left(quota) == (30, 10, 0)
    assert left(quota.as_of("2026-01-31")) == (30, 10, 10)
    assert left(quota.as_of("2026-02-01")) == (30, 30, 20)
    assert left(quota.as_of("2027-01-30")) == (30, 30, 20)


def test_a_slow_clock_does_not_open_yesterday_again():
    spent = take(take(EMPTY.add(9, per_day=1, per_month=9), 1).as_of("2026-01-31"), 1)
    assert spent.as_of("2026-01-30") == spent


@pytest.mark.parametrize(
    ("count", "limit", "remaining"), [(3, "day", "2"), (6, "month", "5"), (10, "total", "9")]
)
def test_a_refusal_names_the_limit_that_lasts_longest(count, limit, remaining):
    with pytest.raises(QuotaExhausted) as refusal:
        take(EMPTY.add(9, per_day=2, per_month=5), count)
    assert refusal.value.metadata == {"limit": limit, "left": remaining, "needed": str(count)}


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(
        st.tuples(st.dates().map(lambda d: f"2026-0{d.month % 2 + 2}-0{d.day % 3 + 1}"), st.integers(1, 5))
    )
)
def test_a_draw_is_allowed_exactly_when_its_history_is_within_every_limit(attempts):
    quota, history = EMPTY.add(20, per_day=6, per_month=13), []
    for day, count in sorted(attempts):
        after = history + [day] * count
        fits = len(after) <= 20 and after.count(day) <= 6 and sum(d[:7] == day[:7] for d in after) <= 13
        if fits:
            quota, history = take(quota.as_of(day), count), after
        else:
            with pytest.raises(QuotaExhausted):
                take(quota.as_of(day), count)
    assert left(quota)[0] == 20 - len(history)


def test_draws_that_expire_are_used_first_and_stand_outside_the_caps():
    quota, taken = EMPTY.add(9, per_day=1, per_month=9).add_for_today(2).take(6, DailySpec(free=3))
    assert taken == (3, 2, 1)
    assert (quota.day_used, quota.left(DailySpec(free=3)).available, quota.left(DailySpec(free=3)).total) == (
        6,
        0,
        8,
    )


def test_lowering_the_free_draws_or_the_daily_limit_never_leaves_less_than_none():
    quota, _ = EMPTY.add(9, per_day=9, per_month=9).take(3, DailySpec(free=3))
    assert (quota.left(DailySpec(free=1)).available, quota.left(DailySpec(limit=2)).available) == (9, 0)

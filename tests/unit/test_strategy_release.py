from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from windfall.raffle.domain.release import DailyRelease, EvenRelease, Supply
from windfall.values import DAY, HOUR, to_micros


def test_an_even_release_gives_each_unit_an_equal_span():
    even = EvenRelease(100, 200)
    assert [even.released(4, now) for now in (99, 100, 124, 125, 175, 999)] == [0, 1, 1, 2, 4, 4]


def test_a_schedules_last_number_repeats_and_what_is_unused_carries_forward():
    supply = Supply(12, DailyRelease(DAY, (1, 0, 5), "UTC"))
    assert [supply.available(taken=0, now=day * DAY) for day in range(7)] == [0, 1, 1, 6, 11, 12, 12]
    assert (supply.available(taken=4, now=3 * DAY), supply.available(taken=4, now=DAY)) == (2, 0)


def test_a_daily_release_keeps_its_time_of_day_when_the_clocks_change():
    begins = to_micros(datetime.fromisoformat("2026-03-28T10:00+01:00"))
    assert DailyRelease(begins, (1,), "Europe/Paris").next_after(9, begins) == begins + 23 * HOUR


@given(
    st.builds(EvenRelease, st.just(DAY), st.integers(DAY + 1, 9 * DAY))
    | st.builds(
        DailyRelease, st.just(DAY), st.lists(st.integers(0, 3)).map(lambda days: (*days, 2)), st.just("UTC")
    ),
    st.integers(0, 30),
    st.integers(0, 12 * DAY),
)
def test_the_next_release_is_the_first_instant_with_more(release, total, now):
    out, then = release.released(total, now), release.next_after(total, now)
    assert (then is None) == (out == total)
    assert then is None or release.released(total, then - 1) == out < release.released(total, then)

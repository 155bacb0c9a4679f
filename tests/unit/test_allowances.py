from hypothesis import given
from hypothesis import strategies as st

from windfall.allowances import Allowance, AllowanceUpdate

ALLOWANCE = Allowance("spring", "draws", revision=2, received=10, spent=3, most=50)


def update(revision, handed=10, most=40, give_back=False):
    return AllowanceUpdate("spring", "draws", revision, handed, most, give_back)


def test_an_allowance_granted_under_another_total_is_returned():
    assert [ALLOWANCE.apply_update(update(revision, handed=20)).left for revision in (1, 2, 3)] == [0, 17, 0]


def test_only_a_newer_total_can_raise_the_bound_on_what_is_left():
    assert [ALLOWANCE.apply_update(update(revision, most=99)).most for revision in (1, 2, 3)] == [50, 50, 99]
    assert ALLOWANCE.apply_update(update(1, most=0)).most == 50


@given(st.lists(st.builds(update, st.integers(1, 3), st.integers(0, 30), st.integers(0, 99), st.booleans())))
def test_late_and_repeated_updates_never_give_more_than_was_granted(updates):
    allowance = ALLOWANCE
    for each in updates:
        before, allowance = allowance, allowance.apply_update(each)
        assert allowance.left >= 0
        assert allowance.returned >= before.returned
    assert allowance.received == max([10, *(each.handed for each in updates)])

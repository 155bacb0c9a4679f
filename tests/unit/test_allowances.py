from hypothesis import given
from hypothesis import strategies as st

from windfall.allowances import Allowance, AllowanceUpdate

HELD = Allowance("spring", "draws", revision=2, received=10, spent=3, most=50)


def terms(revision, handed=10, most=40, give_back=False):
    return AllowanceUpdate("spring", "draws", revision, handed, most, give_back)


def test_a_slice_cut_from_another_total_is_given_back():
    assert [HELD.under(terms(revision, handed=20)).left for revision in (1, 2, 3)] == [0, 17, 0]


def test_only_a_newer_total_can_raise_the_bound_on_what_is_left():
    assert [HELD.under(terms(revision, most=99)).most for revision in (1, 2, 3)] == [50, 50, 99]
    assert HELD.under(terms(1, most=0)).most == 50


@given(st.lists(st.builds(terms, st.integers(1, 3), st.integers(0, 30), st.integers(0, 99), st.booleans())))
def test_late_and_repeated_terms_never_give_more_than_was_handed(said):
    held = HELD
    for each in said:
        before, held = held, held.under(each)
        assert held.left >= 0
        assert held.returned >= before.returned
    assert held.received == max([10, *(each.handed for each in said)])

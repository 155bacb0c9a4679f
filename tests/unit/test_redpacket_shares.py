"""The set of free shares, and the pages of amounts."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from windfall.redpacket.domain.free_shares import MAX_BYTES, FreeShares
from windfall.redpacket.domain.pages import SHARES_PER_PAGE, amount_of, page_of, paginate


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.integers(-2, 45), min_size=1, max_size=40))
def test_a_grab_gets_the_proposed_share_if_it_is_free_else_the_lowest(proposals):
    free, model = FreeShares.all_of(len(proposals)), set(range(len(proposals)))
    for proposed in proposals:
        assert {share for share in range(-2, 46) if share in free} == model
        expected = proposed if proposed in model else min(model)
        assert free.take(proposed) == expected
        model.remove(expected)
        free = FreeShares(bytes(free))
    assert not free


def test_scattered_proposals_keep_the_record_small_and_lose_no_share():
    count, random = 20_000, Random(3)
    free, taken = FreeShares.all_of(count), []
    while free:
        taken.append(free.take(random.randrange(count)))
        assert len(bytes(free)) <= MAX_BYTES
    assert sorted(taken) == list(range(count))


def test_every_amount_is_found_on_its_page():
    amounts = [10**15 - share for share in range(2 * SHARES_PER_PAGE + 1)]
    pages = paginate(amounts)
    assert len(pages) == 3
    assert [amount_of(share, pages[page_of(share)]) for share in range(len(amounts))] == amounts

import pytest

from tests.harness import invalid
from windfall.api.credit.v1.credit_pb2 import ListEntriesRequest
from windfall.rpc import Page


def page_after(*position):
    return Page(ListEntriesRequest(page_token=Page(ListEntriesRequest()).token(position)))


def test_a_token_gives_its_position_back():
    assert page_after(7, "张三").after(int, str) == [7, "张三"]


@pytest.mark.parametrize(
    "position",
    [(), (7,), ("7", "a"), (2**63, "a"), (-1, "a"), (True, "a"), (7, None), (7, "\ud800"), (7, "a", 1)],
)
def test_a_token_with_a_valid_checksum_and_an_impossible_position_is_refused(position):
    with invalid("page_token"):
        page_after(*position).after(int, str)

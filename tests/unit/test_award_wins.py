import pytest

from windfall.award.domain.wins import Kind, State, Win
from windfall.errors import InvalidArgument

PAID = Win("ada", "d1", "spring", "", 1, "p", "points", Kind.CREDIT, "Points", b"", "points", 7, drawn_at=5)


@pytest.mark.parametrize(
    ("kind", "amount", "state"),
    [
        (Kind.CREDIT, 7, State.DELIVERED),
        (Kind.NOTHING, 0, State.DELIVERED),
        (Kind.CODE, 0, State.PENDING),
        (Kind.WEBHOOK, 0, State.PENDING),
        (Kind.PHYSICAL, 0, State.UNCLAIMED),
    ],
)
def test_only_credit_and_nothing_are_delivered_at_once(kind, amount, state):
    win = PAID._replace(kind=kind, amount=amount).recorded(now=9)
    assert (win.state, win.drawn_at, win.created_at) == (state, 5, 9)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"user_id": ""}, "user_id"),
        ({"draw_id": ""}, "draw_id"),
        ({"award_id": "x" * 129}, "award_id"),
        ({"unit": ""}, "unit"),
        ({"amount": 0}, "amount"),
        ({"amount": 10**15 + 1}, "amount"),
        ({"kind": Kind.NOTHING}, "amount"),
    ],
)
def test_a_win_that_could_never_be_found_or_paid_is_refused(change, field):
    with pytest.raises(InvalidArgument) as refusal:
        PAID._replace(**change).recorded(now=9)
    assert refusal.value.metadata["field"] == field

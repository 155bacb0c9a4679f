import pytest

from windfall.api.award.v1.award_pb2 import Award, AwardKind
from windfall.award.delivery.registry import KINDS
from windfall.award.domain.wins import Win, WinState
from windfall.errors import InvalidArgument

PAID = Win("ada", "d1", "spring", "", 1, "p", "points", "credit", "Points", b"", "points", 7, drawn_at=5)


def create(win, now):
    kind = KINDS[win.kind]
    return win.create(now, kind.start, pays_credit=kind.pays_credit)


def test_every_member_of_the_terms_oneof_has_a_registered_kind_and_an_enum_value():
    members = {field.name for field in Award.DESCRIPTOR.oneofs_by_name["terms"].fields}
    assert set(KINDS) == members, "register each kind in windfall.award.delivery.registry"
    assert set(AwardKind.keys()) == {f"AWARD_KIND_{name.upper()}" for name in (*members, "unspecified")}


@pytest.mark.parametrize(
    ("kind", "amount", "state"),
    [
        ("credit", 7, WinState.DELIVERED),
        ("nothing", 0, WinState.DELIVERED),
        ("code", 0, WinState.PENDING),
        ("webhook", 0, WinState.PENDING),
        ("physical", 0, WinState.UNCLAIMED),
    ],
)
def test_only_credit_and_nothing_are_delivered_at_once(kind, amount, state):
    win = create(PAID._replace(kind=kind, amount=amount), now=9)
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
        ({"kind": "nothing"}, "amount"),
    ],
)
def test_a_win_that_could_never_be_found_or_paid_is_refused(change, field):
    with pytest.raises(InvalidArgument) as refusal:
        create(PAID._replace(**change), now=9)
    assert refusal.value.metadata["field"] == field

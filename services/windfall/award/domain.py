"""A win, and what is owed for it."""

from enum import StrEnum
from typing import NamedTuple

from windfall.errors import InvalidArgument
from windfall.values import MAX_AMOUNT, Micros, id_problem


class Kind(StrEnum):
    CREDIT = "credit"
    CODE = "code"
    PHYSICAL = "physical"
    NOTHING = "nothing"


class State(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"


class Win(NamedTuple):
    user_id: str
    draw_id: str
    activity_id: str
    campaign: str
    draw_number: int
    prize_id: str
    award_id: str
    kind: Kind
    title: str
    terms: bytes  # the award as it was at the draw: a later change to it can't alter what is owed
    unit: str
    amount: int
    drawn_at: Micros
    state: State = State.PENDING
    created_at: Micros = 0
    updated_at: Micros = 0


def recorded(win: Win, now: Micros) -> Win:
    """Credit leaves in the transaction that records its win, so only codes and parcels are left owing."""
    _check(win)
    state = State.PENDING if win.kind in (Kind.CODE, Kind.PHYSICAL) else State.DELIVERED
    return win._replace(state=state, created_at=now, updated_at=now)


def _check(win: Win) -> None:
    """A win is for ever, so one that could never be found or paid is not recorded."""
    for field in ("user_id", "draw_id", "award_id", *(["unit"] if win.kind == Kind.CREDIT else [])):
        if problem := id_problem(getattr(win, field)):
            raise InvalidArgument(field=field, problem=problem)
    if not (0 < win.amount <= MAX_AMOUNT if win.kind == Kind.CREDIT else win.amount == 0):
        raise InvalidArgument(field="amount", problem=f"can't be {win.amount} for a {win.kind} award")

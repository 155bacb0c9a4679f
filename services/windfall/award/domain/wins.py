"""A win, and what is owed for it.

credit, nothing   delivered
code              pending ──► delivered
physical          unclaimed ──► claimed ──► delivered        unclaimed ◄──► expired
webhook           pending ──► delivered                      pending ◄──► failed

One that is not delivered can be compensated, unless its webhook is being called. Both ends are final.
"""

from enum import StrEnum
from typing import NamedTuple, Self

from windfall.errors import DeliveryUncertain, InvalidArgument, WrongWinState
from windfall.values import MAX_AMOUNT, Micros, id_problem


class Kind(StrEnum):
    CREDIT = "credit"
    CODE = "code"
    PHYSICAL = "physical"
    NOTHING = "nothing"
    WEBHOOK = "webhook"


class State(StrEnum):
    PENDING = "pending"
    UNCLAIMED = "unclaimed"
    CLAIMED = "claimed"
    EXPIRED = "expired"
    FAILED = "failed"
    DELIVERED = "delivered"
    COMPENSATED = "compensated"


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
    cost: int = 0
    cost_unit: str = ""
    claim_within: Micros = 0
    state: State = State.PENDING
    due_at: Micros | None = None  # when a worker must next look at it
    attempts: int = 0
    unanswered: int = 0  # webhook calls that may have arrived, for all that we know
    last_error: str = ""
    code: str = ""
    address: bytes = b""
    tracking: str = ""
    created_at: Micros = 0
    updated_at: Micros = 0

    @property
    def is_paid(self) -> bool:
        return self.kind == Kind.CREDIT or self.state == State.COMPENSATED

    def become(self, state: State, now: Micros, due_at: Micros | None = None) -> Self:
        return self._replace(state=state, due_at=due_at, updated_at=max(now, self.updated_at + 1))

    def claim(self, now: Micros, address: bytes) -> Self:
        self.as_of(now)._require("claim", State.UNCLAIMED, State.CLAIMED)
        return self.become(State.CLAIMED, now)._replace(address=address)

    def ship(self, now: Micros, tracking: str) -> Self:
        self.as_of(now)._require("ship", State.CLAIMED)
        return self.become(State.DELIVERED, now)._replace(tracking=tracking)

    def retry(self, now: Micros) -> Self:
        self.as_of(now)._require("retry", State.FAILED, State.EXPIRED)
        return self._start(now)._replace(attempts=0)

    def compensate(self, now: Micros, unit: str, amount: int, *, not_delivered: bool) -> Self:
        waiting = State.PENDING if self.kind == Kind.CODE else State.FAILED
        self._require("compensate", waiting, State.UNCLAIMED, State.CLAIMED, State.EXPIRED)
        if self.unanswered and not not_delivered:
            raise DeliveryUncertain(draw_id=self.draw_id)
        due_at = now if self.kind == Kind.CODE else None  # a code may have been set aside for it
        return self.become(State.COMPENSATED, now, due_at)._replace(unit=unit, amount=amount)

    def as_of(self, now: Micros) -> Self:
        """A deadline holds to the instant, whenever the worker comes by."""
        overdue = self.state == State.UNCLAIMED and self.due_at is not None and self.due_at <= now
        return self.become(State.EXPIRED, now) if overdue else self

    def recorded(self, now: Micros) -> Self:
        self._check()
        return self._start(now)._replace(created_at=now)

    def _start(self, now: Micros) -> Self:
        match self.kind:
            case Kind.CREDIT | Kind.NOTHING:  # credit leaves in the transaction that records its win
                return self.become(State.DELIVERED, now)
            case Kind.PHYSICAL:
                return self.become(State.UNCLAIMED, now, due_at=now + self.claim_within)
        return self.become(State.PENDING, now, due_at=now)

    def _require(self, action: str, *states: State) -> None:
        if self.state not in states:
            raise WrongWinState(draw_id=self.draw_id, action=action, state=self.state.value)

    def _check(self) -> None:
        """A win is for ever, so one that could never be found or paid is not recorded."""
        for field in ("user_id", "draw_id", "award_id", *(["unit"] if self.kind == Kind.CREDIT else [])):
            if problem := id_problem(getattr(self, field)):
                raise InvalidArgument(field=field, problem=problem)
        if not (0 < self.amount <= MAX_AMOUNT if self.kind == Kind.CREDIT else self.amount == 0):
            raise InvalidArgument(field="amount", problem=f"can't be {self.amount} for a {self.kind} award")

"""A win, and the changes of state that it allows.

A win starts in the state that its kind of delivery chooses, and takes one of three paths:

    delivered
    pending ──► delivered                      pending ◄──► failed
    unclaimed ──► claimed ──► delivered        unclaimed ◄──► expired

An operator can compensate a win that is not delivered, resend a webhook or a parcel that is, and void a win
in any state. Only a void can follow a compensation, and nothing can follow a void.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, Self

from windfall.errors import DeliveryUncertain, InvalidArgument, WrongWinState
from windfall.values import MAX_AMOUNT, Micros, id_problem
from windfall.values.win_ids import REDEEMED


class WinState(StrEnum):
    PENDING = "pending"
    UNCLAIMED = "unclaimed"
    CLAIMED = "claimed"
    EXPIRED = "expired"
    FAILED = "failed"
    DELIVERED = "delivered"
    COMPENSATED = "compensated"
    VOIDED = "voided"


# A win in one of these is held while its winner is frozen.
ON_ITS_WAY = frozenset({WinState.PENDING, WinState.UNCLAIMED, WinState.CLAIMED})
# Nothing is delivered for a win in one of these, so it gives back a code that it has not shown.
CALLED_OFF = frozenset({WinState.COMPENSATED, WinState.VOIDED})
MAY_BE_RESTOCKED = CALLED_OFF | {WinState.EXPIRED, WinState.FAILED}


class Win(NamedTuple):
    user_id: str
    draw_id: str
    activity_id: str
    campaign: str
    draw_number: int
    prize_id: str
    award_id: str
    kind: str  # the name of the field that is set in the award's `terms` oneof
    title: str
    terms: bytes  # the Award message at the time of the draw, so that a later change can't alter what is owed
    unit: str
    amount: int
    drawn_at: Micros
    cost: int = 0
    cost_unit: str = ""
    claim_within: Micros = 0
    state: WinState = WinState.PENDING
    due_at: Micros | None = None  # when a worker must next look at it
    attempts: int = 0
    unanswered: int = 0  # calls or parcels with an unknown outcome, any of which may have delivered it
    last_error: str = ""
    code: str = ""
    address: bytes = b""
    tracking: str = ""
    created_at: Micros = 0
    updated_at: Micros = 0
    lost_tracking: str | None = None  # of the parcel that was last sent again

    @property
    def is_bought(self) -> bool:
        return self.draw_id.startswith(REDEEMED)

    @property
    def is_called_off(self) -> bool:
        return self.state in CALLED_OFF

    @property
    def has_failed_for_good(self) -> bool:
        """It can't be delivered without an operator, and it surely has not been."""
        return self.state in (WinState.FAILED, WinState.EXPIRED) and not self.unanswered

    def create(self, now: Micros, start: "Start", *, pays_credit: bool) -> "Win":
        """Starts a new win. Wins are permanent, so one that could never be found or paid is refused."""
        for field in ("user_id", "draw_id", "award_id", *(["unit"] if pays_credit else [])):
            if problem := id_problem(getattr(self, field)):
                raise InvalidArgument(field=field, problem=problem)
        if not (0 < self.amount <= MAX_AMOUNT if pays_credit else self.amount == 0):
            raise InvalidArgument(field="amount", problem=f"can't be {self.amount} for a {self.kind} award")
        return start(self, now)._replace(created_at=now)

    def with_state(self, state: WinState, now: Micros, due_at: Micros | None = None) -> Self:
        """`updated_at` always rises, because consumers order a win's events by it."""
        return self._replace(state=state, due_at=due_at, updated_at=max(now, self.updated_at + 1))

    def claim(self, now: Micros, address: bytes) -> Self:
        self.expire_if_overdue(now)._require_state("claim", WinState.UNCLAIMED, WinState.CLAIMED)
        return self.with_state(WinState.CLAIMED, now)._replace(address=address)

    def ship(self, now: Micros, tracking: str) -> Self:
        self.expire_if_overdue(now)._require_state("ship", WinState.CLAIMED)
        if tracking == self.lost_tracking:  # as when an old shipping sheet is read again
            raise self.wrong_state("ship", "being sent again, and that is the tracking of its lost parcel")
        return self.with_state(WinState.DELIVERED, now)._replace(tracking=tracking)

    def resend_parcel(self, now: Micros, start: "Start") -> "Win":
        """For a shipped win. If its address is gone, the winner has to claim it again."""
        again = self.with_state(WinState.CLAIMED, now) if self.address else start(self, now)
        return again._replace(tracking="", lost_tracking=self.tracking or None, unanswered=1)

    def void(self, now: Micros, *, may_hold_reservation: bool) -> Self:
        """It becomes due if its worker has to release something that it had reserved for the win."""
        must_release = may_hold_reservation and (self.state == WinState.PENDING or self.due_at is not None)
        return self.with_state(WinState.VOIDED, now, now if must_release else None)

    def without_personal_data(self, now: Micros, start: "Start") -> "Win":
        """A claimed win can't be shipped without its address, so it waits to be claimed again."""
        win = start(self, now) if self.state == WinState.CLAIMED else self
        return win._replace(address=b"", tracking="", lost_tracking=None, last_error="")

    def retry(self, now: Micros, start: "Start") -> "Win":
        self.expire_if_overdue(now)._require_state("retry", WinState.FAILED, WinState.EXPIRED)
        return start(self, now)._replace(attempts=0)

    def resend(self, now: Micros, start: "Start") -> "Win":
        """For a delivered win. The call that was accepted now counts as one whose outcome is unknown."""
        return start(self, now)._replace(attempts=0, unanswered=max(self.unanswered, 1))

    def compensate(
        self, now: Micros, unit: str, amount: int, *, confirm_not_delivered: bool, allow_pending: bool
    ) -> Self:
        if not (allow_pending and self.state == WinState.PENDING):
            self._require_state(
                "compensate", WinState.FAILED, WinState.UNCLAIMED, WinState.CLAIMED, WinState.EXPIRED
            )
        if self.unanswered and not confirm_not_delivered:
            sent = f"a parcel for win {self.draw_id!r} was sent; confirm that it was not delivered"
            raise DeliveryUncertain(sent if self.kind == "physical" else "", draw_id=self.draw_id)
        # A pending win becomes due, so that its worker releases whatever it had reserved for the win.
        due_at = now if self.state == WinState.PENDING else None
        return self.with_state(WinState.COMPENSATED, now, due_at)._replace(unit=unit, amount=amount)

    def expire_if_overdue(self, now: Micros) -> Self:
        """Actions call this too, so that a deadline is exact even when the expiry worker is late."""
        overdue = self.state == WinState.UNCLAIMED and self.due_at is not None and self.due_at <= now
        return self.with_state(WinState.EXPIRED, now) if overdue else self

    def _require_state(self, action: str, *states: WinState) -> None:
        if self.state not in states:
            raise self.wrong_state(action)

    def wrong_state(self, action: str, why: str = "") -> WrongWinState:
        message = f"can't {action} win {self.draw_id!r}: it is {why}" if why else ""
        return WrongWinState(message, draw_id=self.draw_id, action=action, state=self.state.value)


Start = Callable[[Win, Micros], Win]  # gives a win its first state


def deliver_at_once(win: Win, now: Micros) -> Win:
    """The start of a win for which nothing more is owed."""
    return win.with_state(WinState.DELIVERED, now)


def queue_for_worker(win: Win, now: Micros) -> Win:
    """The start of a win that a worker delivers."""
    return win.with_state(WinState.PENDING, now, due_at=now)

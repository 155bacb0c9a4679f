"""Wins as proto messages and events."""

from functools import lru_cache

from windfall.api.award.v1 import award_pb2 as pb
from windfall.api.award.v1.events_pb2 import AwardGranted, CreditAwarded
from windfall.award.domain.remedies import Grant, Void
from windfall.award.domain.wins import Win, WinState
from windfall.rpc import timestamp
from windfall.rpc.expiry import parse_expiry
from windfall.values import Micros
from windfall.values.expiry import ExpiryRule

_KIND_NUMBERS = {
    field.name: pb.AwardKind.Value(f"AWARD_KIND_{field.name.upper()}")
    for field in pb.Award.DESCRIPTOR.oneofs_by_name["terms"].fields
}
_STATE_NUMBERS = {state: pb.WinState.Value(f"WIN_STATE_{state.name}") for state in WinState}

# The stored text for each enum value by which a request can filter.
KINDS_BY_NUMBER = {number: kind for kind, number in _KIND_NUMBERS.items()}
STATES_BY_NUMBER = {number: state.value for state, number in _STATE_NUMBERS.items()}


def public_win_message(win: Win) -> pb.Win:
    """For events. It leaves out the code, the address and the tracking number."""
    return pb.Win(
        draw_id=win.draw_id,
        user_id=win.user_id,
        activity_id=win.activity_id,
        campaign=win.campaign,
        draw_number=win.draw_number,
        prize_id=win.prize_id,
        award_id=win.award_id,
        kind=_KIND_NUMBERS[win.kind],
        title=win.title,
        unit=win.unit,
        amount=win.amount,
        state=_STATE_NUMBERS[win.state],
        draw_time=timestamp(win.drawn_at),
        create_time=timestamp(win.created_at),
        update_time=timestamp(win.updated_at),
        claim_deadline_time=timestamp(win.due_at if win.state == WinState.UNCLAIMED else None),
        attempts=win.attempts,
        next_attempt_time=timestamp(win.due_at if win.kind == "webhook" else None),
        last_error=win.last_error,
        cost=win.cost,
        cost_unit=win.cost_unit,
    )


def credit_awarded_event(win: Win) -> CreditAwarded:
    return CreditAwarded(
        draw_id=win.draw_id,
        user_id=win.user_id,
        unit=win.unit,
        amount=win.amount,
        campaign=win.campaign,
        expire_time=timestamp(credit_expiry(win)),
    )


def credit_expiry(win: Win) -> Micros | None:
    """When its terms say that its credit expires. A compensation has no such terms."""
    rule = _expiry_in(win.terms) if win.kind == "credit" else None
    return rule.expires_at(win.drawn_at) if rule else None


@lru_cache(maxsize=1024)
def _expiry_in(credit_terms: bytes) -> ExpiryRule | None:
    return parse_expiry(pb.Award.FromString(credit_terms).credit.expiry)


def award_granted_event(grant: Grant) -> AwardGranted:
    names = "draw_id", "user_id", "campaign", "award_id", "title", "unit", "amount"
    return AwardGranted(
        **{name: getattr(grant, name) for name in names}, grant_time=timestamp(grant.created_at)
    )


def void_message(void: Void, win: Win) -> pb.Void:
    is_settled = void.tried_at is None
    was_sent = void.previous_state == WinState.DELIVERED and win.kind in ("webhook", "physical")
    return pb.Void(
        previous_state=_STATE_NUMBERS[void.previous_state],
        recovered=void.recovered,
        shortfall=void.due - void.expired - void.recovered if is_settled else 0,
        expired=void.expired,
        settled=is_settled,
        may_have_arrived=was_sent or win.unanswered > 0,
    )

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.domain.wins import Kind, State, Win
from windfall.rpc import Call, timestamp

KINDS = {kind: pb.AwardKind.Value(f"AWARD_KIND_{kind.name}") for kind in Kind}
STATES = {state: pb.WinState.Value(f"WIN_STATE_{state.name}") for state in State}


def public_message(win: Win) -> pb.Win:
    """For events: without what only the winner and operators may see."""
    return pb.Win(
        draw_id=win.draw_id,
        user_id=win.user_id,
        activity_id=win.activity_id,
        campaign=win.campaign,
        draw_number=win.draw_number,
        prize_id=win.prize_id,
        award_id=win.award_id,
        kind=KINDS[win.kind],
        title=win.title,
        unit=win.unit,
        amount=win.amount,
        state=STATES[win.state],
        draw_time=timestamp(win.drawn_at),
        create_time=timestamp(win.created_at),
        update_time=timestamp(win.updated_at),
        claim_deadline_time=timestamp(win.due_at if win.state == State.UNCLAIMED else None),
        attempts=win.attempts,
        last_error=win.last_error,
        cost=win.cost,
        cost_unit=win.cost_unit,
    )


def win_message(call: Call, win: Win) -> pb.Win:
    message = public_message(win)
    message.tracking = win.tracking
    if call.roles != {"support"}:  # whoever sees a code can redeem it
        message.code = win.code
    if call.user_id:
        message.cost, message.cost_unit, message.last_error = 0, "", ""
    if win.address:
        message.address.ParseFromString(win.address)
    return message

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.domain import Kind, State, Win
from windfall.rpc import timestamp

KINDS = {
    Kind.CREDIT: pb.AWARD_KIND_CREDIT,
    Kind.CODE: pb.AWARD_KIND_CODE,
    Kind.PHYSICAL: pb.AWARD_KIND_PHYSICAL,
    Kind.NOTHING: pb.AWARD_KIND_NOTHING,
}
STATES = {State.PENDING: pb.WIN_STATE_PENDING, State.DELIVERED: pb.WIN_STATE_DELIVERED}


def win_message(win: Win) -> pb.Win:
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
    )

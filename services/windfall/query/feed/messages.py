"""A live win as a proto message. The public form leaves out the user's id and the draw's id."""

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.masks import mask_user_id, public_draw_id
from windfall.query.domain.records import Record
from windfall.rpc import timestamp


def live_win_message(win: Record, *, public: bool) -> pb.LiveWin:
    return pb.LiveWin(
        id=public_draw_id(win.id),
        masked_user_id=mask_user_id(win.user_id),
        user_id="" if public else win.user_id,
        draw_id="" if public else win.id,
        prize_id=win.prize_id,
        title=win.title,
        unit=win.unit,
        amount=win.amount,
        draw_time=timestamp(win.created_at),
    )

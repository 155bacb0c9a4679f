"""The RPCs that read one user's wins."""

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.tables import DRAW_ORDER, wins
from windfall.award.wins.messages import KINDS_BY_NUMBER, STATES_BY_NUMBER, win_message
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of


async def list_wins(app: App, call: Call, request: pb.ListWinsRequest) -> pb.ListWinsResponse:
    given = Fields(request)
    user_id = given.id("user_id")
    where = [wins.c.user_id == user_id]
    if request.activity_id:
        where.append(wins.c.activity_id == given.id("activity_id"))
    if request.kind:
        where.append(wins.c.kind == given.choice("kind", KINDS_BY_NUMBER))
    if request.state:
        where.append(wins.c.state == given.choice("state", STATES_BY_NUMBER))
    rows, token = await Page(request).fetch(
        app.store.of(user_id), wins, *where, order=DRAW_ORDER, newest_first=True, slot=slot_of(user_id)
    )
    return pb.ListWinsResponse(wins=[win_message(call, row) for row in rows], next_page_token=token)


async def get_win(app: App, call: Call, request: pb.GetWinRequest) -> pb.GetWinResponse:
    given = Fields(request)
    user_id, draw_id = given.id("user_id"), given.id("draw_id")
    win = await app.store.of(user_id).get(wins, (user_id, draw_id))
    if win is None:
        raise NotFound(kind="win", id=draw_id)
    return pb.GetWinResponse(win=win_message(call, win))

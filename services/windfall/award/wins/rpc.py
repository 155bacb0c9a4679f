"""The RPCs that read one user's wins."""

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.tables import DRAW_ORDER, awards, wins
from windfall.award.wins.messages import KINDS_BY_NUMBER, STATES_BY_NUMBER
from windfall.award.wins.showing import require_visible, show_wins
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of


async def list_wins(app: App, call: Call, request: pb.ListWinsRequest) -> pb.ListWinsResponse:
    fields = Fields(request)
    user_id = fields.id("user_id")
    where = [wins.c.user_id == user_id]
    if request.activity_id:
        where.append(wins.c.activity_id == fields.id("activity_id"))
    if request.campaign:
        where.append(wins.c.campaign == fields.id("campaign"))
    if request.prizes_only:
        where.append(wins.c.kind != "nothing")
    if request.kind:
        where.append(wins.c.kind == fields.choice("kind", KINDS_BY_NUMBER))
    if request.state:
        where.append(wins.c.state == fields.choice("state", STATES_BY_NUMBER))
    page = Page(request)
    rows, token = await page.fetch(
        app.store.of(user_id), wins, *where, order=DRAW_ORDER, newest_first=True, slot=slot_of(user_id)
    )
    if not request.include_display:
        return pb.ListWinsResponse(wins=await show_wins(app, call, rows), next_page_token=token)
    displays = await awards.read_each(app.store, (win.award_id for win in rows), _display_of)
    shown = await show_wins(app, call, rows)
    for win in shown:
        win.MergeFrom(displays.get(win.award_id, pb.Win()))
    shown, token = page.shorten(shown, rows, DRAW_ORDER, token)
    return pb.ListWinsResponse(wins=shown, next_page_token=token)


def _display_of(award: pb.Award) -> pb.Win:
    """A win keeps no copy of these, which would make every draw larger."""
    return pb.Win(description=award.description, image=award.image)


async def get_win(app: App, call: Call, request: pb.GetWinRequest) -> pb.GetWinResponse:
    fields = Fields(request)
    user_id, draw_id = fields.id("user_id"), fields.id("draw_id")
    win = await app.store.of(user_id).get(wins, (user_id, draw_id))
    if win is None:
        raise NotFound(kind="win", id=draw_id)
    [message] = await show_wins(app, call, [require_visible(call, win)])
    return pb.GetWinResponse(win=message)

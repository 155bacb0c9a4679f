from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.messages import KINDS, STATES, win_message
from windfall.award.tables import DRAW_ORDER, awards, wins
from windfall.catalog import Put
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.values import MAX_AMOUNT

_KIND_FILTERS = {number: kind.value for kind, number in KINDS.items()}
_STATE_FILTERS = {number: state.value for state, number in STATES.items()}


async def put_award(app: App, call: Call, request: pb.PutAwardRequest) -> pb.PutAwardResponse:
    given = Fields(request)
    _normalise(app, given.nested("award"))
    put = Put(request.award, given.optional_id("etag"), request.validate_only)
    stored = await app.store.catalog.write(awards.put_all, put)
    return pb.PutAwardResponse(award=stored.message, etag=stored.etag, change=stored.change)


async def get_award(app: App, call: Call, request: pb.GetAwardRequest) -> pb.GetAwardResponse:
    stored = await awards.get(app.store, Fields(request).id("award_id"))
    return pb.GetAwardResponse(award=stored.message, etag=stored.etag)


async def list_wins(app: App, call: Call, request: pb.ListWinsRequest) -> pb.ListWinsResponse:
    given = Fields(request)
    user_id = given.id("user_id")
    where = [wins.c.user_id == user_id]
    if request.activity_id:
        where.append(wins.c.activity_id == given.id("activity_id"))
    if request.kind:
        where.append(wins.c.kind == given.choice("kind", _KIND_FILTERS))
    if request.state:
        where.append(wins.c.state == given.choice("state", _STATE_FILTERS))
    rows, token = await Page(request).fetch(
        app.store.of(user_id), wins, *where, order=DRAW_ORDER, newest_first=True, slot=slot_of(user_id)
    )
    return pb.ListWinsResponse(wins=map(win_message, rows), next_page_token=token)


async def get_win(app: App, call: Call, request: pb.GetWinRequest) -> pb.GetWinResponse:
    given = Fields(request)
    user_id, draw_id = given.id("user_id"), given.id("draw_id")
    win = await app.store.of(user_id).get(wins, (user_id, draw_id))
    if win is None:
        raise NotFound(kind="win", id=draw_id)
    return pb.GetWinResponse(win=win_message(win))


def _normalise(app: App, award: Fields) -> None:
    """Check the award, and fill in its defaults."""
    award.id("id")
    award.optional_id("campaign")
    award.display()
    if not award.has("terms"):
        raise award.invalid("terms", "is required: one of credit, code, physical and nothing")
    if award.has("credit"):
        credit = award.nested("credit")
        least = credit.amount("min")
        credit.message.max = credit.number("max", least, MAX_AMOUNT, default=least)
        credit.message.unit = credit.unit(app.settings.units)

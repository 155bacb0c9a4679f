import asyncio
from collections.abc import Callable
from typing import Any

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award import pool
from windfall.award.act import Act, act
from windfall.award.domain.wins import Win
from windfall.award.give_codes import IS_WAITING
from windfall.award.messages import KINDS, STATES, win_message
from windfall.award.put import normalise
from windfall.award.tables import DRAW_ORDER, Verb, awards, codes, wins
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store.catalog import Put
from windfall.values import Micros

_KIND_FILTERS = {number: kind.value for kind, number in KINDS.items()}
_STATE_FILTERS = {number: state.value for state, number in STATES.items()}


async def put_award(app: App, call: Call, request: pb.PutAwardRequest) -> pb.PutAwardResponse:
    given = Fields(request)
    normalise(given.nested("award"), app.settings)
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
    return pb.ListWinsResponse(wins=[win_message(call, row) for row in rows], next_page_token=token)


async def get_win(app: App, call: Call, request: pb.GetWinRequest) -> pb.GetWinResponse:
    given = Fields(request)
    user_id, draw_id = given.id("user_id"), given.id("draw_id")
    win = await app.store.of(user_id).get(wins, (user_id, draw_id))
    if win is None:
        raise NotFound(kind="win", id=draw_id)
    return pb.GetWinResponse(win=win_message(call, win))


async def list_deliveries(
    app: App, call: Call, request: pb.ListDeliveriesRequest
) -> pb.ListDeliveriesResponse:
    given = Fields(request)
    if request.state == pb.WIN_STATE_DELIVERED:
        raise given.invalid("state", "can be any but delivered, which has too many wins to sort")
    where = [wins.c.state == given.choice("state", _STATE_FILTERS)]
    where += [
        getattr(wins.c, name) == given.id(name) for name in ("campaign", "award_id") if getattr(request, name)
    ]
    rows, token = await Page(request).fetch(app.store.shards, wins, *where, order=DRAW_ORDER)
    return pb.ListDeliveriesResponse(wins=[win_message(call, row) for row in rows], next_page_token=token)


async def add_codes(app: App, call: Call, request: pb.AddCodesRequest) -> pb.AddCodesResponse:
    given = Fields(request)
    addition = pool.Addition(given.id("award_id"), given.ids("codes", least=1, most=pool.MAX_CODES_PER_CALL))
    return pb.AddCodesResponse(added_count=await app.store.catalog.write(pool.add_codes, addition))


async def get_code_pool(app: App, call: Call, request: pb.GetCodePoolRequest) -> pb.GetCodePoolResponse:
    award_id = (await awards.get(app.store, Fields(request).id("award_id"))).message.id
    its_codes, its_wins = codes.c.award_id == award_id, wins.c.award_id == award_id
    added, left, *waiting = await asyncio.gather(
        app.store.catalog.read(lambda view: view.count(codes, its_codes)),
        app.store.catalog.read(lambda view: view.count(codes, its_codes, codes.c.draw_id == "")),
        *(shard.read(lambda view: view.count(wins, its_wins, IS_WAITING)) for shard in app.store.shards),
    )
    return pb.GetCodePoolResponse(codes_added=added, codes_left=left, wins_waiting=sum(waiting))


async def claim_win(app: App, call: Call, request: pb.ClaimWinRequest) -> pb.ClaimWinResponse:
    given = Fields(request).nested("address")
    lines = {field.name: given.text(field.name) for field in pb.Address.DESCRIPTOR.fields}
    for required in ("recipient", "street"):
        if not lines[required].strip():
            raise given.invalid(required, "is required")
    address = pb.Address(**lines).SerializeToString()
    acted = await _act(app, call, request, "claim", lambda win, now: win.claim(now, address), address.hex())
    return pb.ClaimWinResponse(**acted)


async def ship_win(app: App, call: Call, request: pb.ShipWinRequest) -> pb.ShipWinResponse:
    tracking = Fields(request).text("tracking")
    acted = await _act(app, call, request, "ship", lambda win, now: win.ship(now, tracking), tracking)
    return pb.ShipWinResponse(**acted)


async def retry_delivery(app: App, call: Call, request: pb.RetryDeliveryRequest) -> pb.RetryDeliveryResponse:
    return pb.RetryDeliveryResponse(**await _act(app, call, request, "retry", Win.retry))


async def compensate_win(app: App, call: Call, request: pb.CompensateWinRequest) -> pb.CompensateWinResponse:
    given = Fields(request)
    unit, amount = given.unit(app.settings.units), given.amount()

    def compensate(win: Win, now: Micros) -> Win:
        return win.compensate(now, unit, amount, not_delivered=request.confirm_not_delivered)

    return pb.CompensateWinResponse(**await _act(app, call, request, "compensate", compensate, unit, amount))


async def _act(
    app: App, call: Call, request: Any, verb: Verb, step: Callable[[Win, Micros], Win], *parameters: object
) -> dict[str, Any]:
    """The fields that all four responses have."""
    given = Fields(request)
    user_id, draw_id = given.id("user_id"), given.id("draw_id")
    wanted = Act(call.idempotency_key(given, draw_id, *parameters), verb, user_id, draw_id, step)
    win, replayed = await app.store.of(user_id).write(act, wanted)
    return {"win": win_message(call, win), "replayed": replayed}

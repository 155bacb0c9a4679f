"""The VoidWin and GrantAward RPCs."""

from functools import partial

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.delivery.actions import run_action
from windfall.award.delivery.registry import deliver_pending
from windfall.award.remedies.granting import GrantCommand, grant_awards
from windfall.award.remedies.voiding import finish_void, void_once
from windfall.award.tables import awards, wins
from windfall.award.wins.showing import show_wins
from windfall.concurrency import shielded
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.values import MAX_AMOUNT


async def void_win(app: App, call: Call, request: pb.VoidWinRequest) -> pb.VoidWinResponse:
    fields = Fields(request)
    operator, void = call.operator(fields, needs_reason=True), partial(void_once, restock=request.restock)
    win, replayed = await run_action(
        app, call, fields, "void", void, operator, request.restock, operator.reason
    )
    await shielded(finish_void(app, win))
    [message] = await show_wins(app, call, [win._replace(code="", address=b"")])
    return pb.VoidWinResponse(win=message, replayed=replayed)


async def grant_award(app: App, call: Call, request: pb.GrantAwardRequest) -> pb.GrantAwardResponse:
    fields = Fields(request)
    user_id, award_id, amount = (
        fields.id("user_id"),
        fields.id("award_id"),
        fields.number("amount", 0, MAX_AMOUNT),
    )
    operator = call.operator(fields, needs_reason=True)
    idempotency_key = call.idempotency_key(fields, award_id, amount, operator.reason)
    award, shard = (await awards.get(app.store, award_id)).message, app.store.of(user_id)
    win, replayed = await shard.write(
        grant_awards, GrantCommand(idempotency_key, user_id, award, amount, operator)
    )
    await shielded(deliver_pending(app, [win]))
    [message] = await show_wins(app, call, [await shard.get(wins, wins.key_of(win)) or win])
    return pb.GrantAwardResponse(win=message, replayed=replayed)

"""The VoidWin, CancelRedemption and GrantAward RPCs."""

from functools import partial

from windfall.api.award.v1 import award_pb2 as pb
from windfall.award.delivery.actions import ActionCommand, apply_actions, run_action
from windfall.award.delivery.registry import deliver_pending
from windfall.award.remedies.granting import GrantCommand, grant_awards
from windfall.award.remedies.voiding import finish_void, void_once
from windfall.award.tables import awards, wins
from windfall.award.wins.showing import show_wins
from windfall.concurrency import finish_all, shielded
from windfall.errors import NotFound, Unavailable, unwrap
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store import IdempotencyKey
from windfall.values import MAX_AMOUNT, origin_of


async def void_win(app: App, call: Call, request: pb.VoidWinRequest) -> pb.VoidWinResponse:
    fields = Fields(request)
    operator, collect = call.operator(fields, needs_reason=True), request.collect_shortfall
    void = partial(void_once, restock=request.restock, collect_shortfall=collect)
    win, replayed = await run_action(
        app, call, fields, "void", void, operator, request.restock, operator.reason, *[True] * collect
    )
    await shielded(finish_void(app, win))
    [message] = await show_wins(app, call, [win._replace(code="", address=b"")])
    return pb.VoidWinResponse(win=message, replayed=replayed)


async def cancel_redemption(
    app: App, call: Call, request: pb.CancelRedemptionRequest
) -> pb.CancelRedemptionResponse:
    fields = Fields(request)
    user_id, order_id = fields.id("user_id"), fields.id("order_id")
    operator = call.operator(fields, needs_reason=True)
    found = app.peers.activity.list_redemptions(user_id=user_id, order_id=order_id)
    draw_ids = [draw_id async for redemption in found for draw_id in redemption.draw_ids]
    if not draw_ids:
        raise NotFound(kind="completed redemption", id=order_id)
    shard, void = app.store.of(user_id), partial(void_once, restock=True)
    if not all(await shard.get_all(wins, [(user_id, draw_id) for draw_id in draw_ids])):
        raise Unavailable("its wins are not all recorded yet; send the same request again")
    commands = [
        ActionCommand(
            IdempotencyKey(origin_of("award"), draw_id, digest=0), "void", user_id, draw_id, void, operator
        )
        for draw_id in draw_ids
    ]
    voided = [unwrap(each).win for each in await shard.write_all(apply_actions, commands)]
    await shielded(finish_all(finish_void(app, win) for win in voided))
    return pb.CancelRedemptionResponse(
        wins=await show_wins(app, call, [win._replace(code="", address=b"") for win in voided])
    )


async def grant_award(app: App, call: Call, request: pb.GrantAwardRequest) -> pb.GrantAwardResponse:
    fields = Fields(request)
    user_id, award_id = fields.id("user_id"), fields.id("award_id")
    amount, operator = fields.number("amount", 0, MAX_AMOUNT), call.operator(fields, needs_reason=True)
    idempotency_key = call.idempotency_key(fields, award_id, amount, operator.reason)
    award, shard = (await awards.get(app.store, award_id)).message, app.store.of(user_id)
    win, replayed = await shard.write(
        grant_awards, GrantCommand(idempotency_key, user_id, award, amount, operator)
    )
    await shielded(deliver_pending(app, [win]))
    [message] = await show_wins(app, call, [await shard.get(wins, wins.key_of(win)) or win])
    return pb.GrantAwardResponse(win=message, replayed=replayed)

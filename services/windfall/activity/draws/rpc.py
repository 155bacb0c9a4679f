"""The RPCs that make draws, and those that read draws and prizes."""

from functools import partial

from windfall.activity.availability import for_caller, hide_draft, odds_of_next_draw, require_visible
from windfall.activity.domain.draws import MAX_DRAWS_PER_ORDER
from windfall.activity.draws.cap import cap_left
from windfall.activity.draws.history import find_draw, page_of_draws
from windfall.activity.draws.large_wheels import LargeWheels
from windfall.activity.draws.messages import draw_response
from windfall.activity.draws.orders import DrawOrderCommand, DrawOrderResult
from windfall.activity.draws.saga import DrawSaga
from windfall.activity.draws.wheel import wheel_message
from windfall.activity.lookups import find_activity, find_quota
from windfall.activity.tables import draw_orders
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import InvalidArgument, NotFound, Outcome, Refusal, unwrap
from windfall.rpc import Call, Fields, Page, batch_result_message, run_batch
from windfall.rpc.paging import MAX_PAGE_BYTES, MAX_PAGE_SIZE
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import run_admitted
from windfall.values import MAX_BATCH
from windfall.values.sizes import MAX_RESPONSE_BYTES


async def draw(app: App, call: Call, request: pb.DrawRequest) -> pb.DrawResponse:
    [outcome] = await _admit_and_draw(app, call, [_parse_draw(call, Fields(request))])
    return _to_response(unwrap(outcome))


async def batch_draw(app: App, call: Call, request: pb.BatchDrawRequest) -> pb.BatchDrawResponse:
    async def run(commands: list[DrawOrderCommand]) -> list[Outcome[DrawOrderResult]]:
        if sum(each.draws for each in commands) > MAX_BATCH:
            raise InvalidArgument(field="requests", problem=f"must total at most {MAX_BATCH:,} draws")
        return await _admit_and_draw(app, call, commands)

    outcomes = await run_batch(request, partial(_parse_draw, call), run)
    results = [batch_result_message(pb.BatchDrawResponse.Result, _to_response, each) for each in outcomes]
    return pb.BatchDrawResponse(results=results)


def _parse_draw(call: Call, fields: Fields) -> DrawOrderCommand:
    activity_id, count = fields.id("activity_id"), fields.number("count", 1, MAX_DRAWS_PER_ORDER, default=1)
    idempotency_key = call.idempotency_key(fields, activity_id, count)
    return DrawOrderCommand(
        idempotency_key, fields.id("user_id"), activity_id, count, user_segments(call, fields)
    )


async def _admit_and_draw(
    app: App, call: Call, commands: list[DrawOrderCommand]
) -> list[Outcome[DrawOrderResult]]:
    outcomes = await run_admitted(
        app,
        "draw",
        commands,
        app.singleton(DrawSaga).run,
        lambda command: app.store.of(command.user_id).get(draw_orders, command.order_key),
    )
    return [
        hide_draft(call, each, "activity", command.activity_id) if isinstance(each, Refusal) else each
        for command, each in zip(commands, outcomes, strict=True)
    ]


def _to_response(result: DrawOrderResult) -> pb.DrawResponse:
    return draw_response(result.order, result.replayed)


async def get_draw(app: App, call: Call, request: pb.GetDrawRequest) -> pb.GetDrawResponse:
    found = await find_draw(app, Fields(request).id("draw_id"))
    if call.user_id not in ("", found.user_id):
        raise NotFound(kind="draw", id=request.draw_id)
    return pb.GetDrawResponse(draw=found)


async def list_draws(app: App, call: Call, request: pb.ListDrawsRequest) -> pb.ListDrawsResponse:
    fields = Fields(request)
    draws, token = await page_of_draws(
        app, fields.id("user_id"), fields.optional_id("activity_id"), Page(request)
    )
    return pb.ListDrawsResponse(draws=draws, next_page_token=token)


async def list_prizes(app: App, call: Call, request: pb.ListPrizesRequest) -> pb.ListPrizesResponse:
    fields = Fields(request)
    user_id = fields.optional_id("user_id")
    activity = require_visible(call, await find_activity(app, fields.id("activity_id")))
    activity = for_caller(call, fields, activity)
    quota = await find_quota(app, user_id, activity)
    read = partial(odds_of_next_draw, app, activity, quota, await cap_left(app, activity))
    odds = await app.singleton(LargeWheels).read_odds(activity.strategy_id, read)
    max_bytes = MAX_PAGE_BYTES if request.page_size else MAX_RESPONSE_BYTES
    return wheel_message(activity, odds, quota, Page(request, default_size=MAX_PAGE_SIZE), max_bytes)

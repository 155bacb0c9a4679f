"""The RPC that makes up a missed check-in."""

from windfall.api.errors.v1.errors_pb2 import Error
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.concurrency import shielded
from windfall.errors import Unavailable, unwrap
from windfall.rebate.domain.days import day_of
from windfall.rebate.domain.make_ups import MakeUp
from windfall.rebate.domain.orders import RebateOrder, Reward
from windfall.rebate.make_ups.record import MakeUpCommand, MakeUpResult, record_make_ups
from windfall.rebate.make_ups.saga import finish_make_up
from windfall.rebate.rewards.check_in import check_in_key, streak_now
from windfall.rebate.rewards.delivery import deliver_reward, run_before_reply
from windfall.rebate.rewards.lookup import find_open_rules
from windfall.rebate.rewards.messages import reward_message
from windfall.rebate.rewards.orders import rewards_of
from windfall.rebate.rewards.requests import read_check_in_behavior
from windfall.rebate.tables import make_ups, orders
from windfall.rpc import Call, Fields
from windfall.rpc.prices import expected_prices
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import run_admitted
from windfall.store import View
from windfall.wire import from_error_message

MAX_TURNS = 20  # behind other requests for the same day, each of which was refused


async def make_up_check_in(
    app: App, call: Call, request: pb.MakeUpCheckInRequest
) -> pb.MakeUpCheckInResponse:
    fields, zone = Fields(request), app.settings.timezone
    user_id, behavior = fields.id("user_id"), read_check_in_behavior(call, fields)
    day, segments = fields.day("day"), user_segments(call, fields)
    expected = expected_prices(fields)
    idempotency_key = call.idempotency_key(fields, behavior, request.day, expected)
    rules = await find_open_rules(app, behavior)
    own, replayed = await _fill_day(
        app, MakeUpCommand(idempotency_key, user_id, behavior, day, expected, segments, zone, rules)
    )

    def read(view: View) -> tuple[RebateOrder, list[Reward], int]:
        order = view.one(orders, check_in_key(user_id, behavior, day))
        return order, rewards_of(view, order), streak_now(view, user_id, behavior, day_of(app.clock(), zone))

    order, rewards, streak = await app.store.of(user_id).read(read)
    return pb.MakeUpCheckInResponse(
        order_id=order.id,
        day=order.day,
        streak=streak,
        rewards=map(reward_message, await run_before_reply(app, deliver_reward, rewards)),
        price=own.price if own else 0,
        unit=own.unit if own else "",
        replayed=replayed,
    )


async def _fill_day(app: App, command: MakeUpCommand) -> MakeUpResult:
    """Returns once the day has its check-in. The result has a make-up only if it is the request's own."""
    shard = app.store.of(command.user_id)
    [admitted] = await run_admitted(
        app,
        "check_in",
        [command],
        lambda commands: shard.write_all(record_make_ups, commands),
        lambda _: shard.get(make_ups, command.key),
    )
    make_up, replayed = unwrap(admitted)
    for _ in range(MAX_TURNS):
        if make_up is None:
            return MakeUpResult(None, replayed)
        finished = await shielded(finish_make_up(app, make_up))
        if make_ups.key_of(finished) == command.key:
            return MakeUpResult(_require_completed(finished), replayed)
        make_up, replayed = await shard.write(record_make_ups, command, critical=True)
    raise Unavailable("other requests keep claiming the day; send the same request again")


def _require_completed(make_up: MakeUp) -> MakeUp:
    if make_up.state == "refused":
        raise from_error_message(Error.FromString(make_up.failure))
    return make_up

from windfall.allowances.budgets import take_terms
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.errors import PermissionDenied
from windfall.rebate import check_in as checking_in
from windfall.rebate.definitions import normalise, rules_for
from windfall.rebate.deliver import deliver, for_reply
from windfall.rebate.domain.days import day_of, parse_day, standing
from windfall.rebate.domain.orders import DEFAULT_CHECK_IN
from windfall.rebate.limits import write_within_budget
from windfall.rebate.messages import order_message, reward_message, takeback_message
from windfall.rebate.put import put_rebates, require_skus
from windfall.rebate.recording import load_rewards, rewards_of
from windfall.rebate.report import Report, report
from windfall.rebate.reverse import Reverse, reverse
from windfall.rebate.tables import orders, rebates, slices, takebacks
from windfall.rebate.take_back import take_back
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.sharding import slot_of
from windfall.store import View
from windfall.store.catalog import Put
from windfall.values import MAX_AMOUNT


async def check_in(app: App, call: Call, request: pb.CheckInRequest) -> pb.CheckInResponse:
    given = Fields(request)
    user_id, behavior = given.id("user_id"), given.optional_id("behavior", DEFAULT_CHECK_IN)
    expected_day = parse_day("expected_day", request.expected_day) if request.expected_day else None
    if call.user_id and not behavior.startswith(DEFAULT_CHECK_IN):  # or they could check in as a payment
        raise PermissionDenied(why=f"a user's behavior must start with {DEFAULT_CHECK_IN}")
    rules = await rules_for(app, behavior)
    command = checking_in.CheckIn(call.origin, user_id, behavior, expected_day, app.settings.timezone, rules)
    cause = command.on(expected_day or day_of(app.clock(), app.settings.timezone))
    await admit(app, "check_in", command, lambda: app.store.of(user_id).get(orders, cause))
    order, rewards, replayed = await write_within_budget(app, checking_in.check_in, command, user_id)
    return pb.CheckInResponse(
        day=order.day,
        streak=order.streak_days,
        rewards=map(reward_message, await for_reply(app, deliver, rewards)),
        replayed=replayed,
        order_id=order.id,
    )


async def get_check_in(app: App, call: Call, request: pb.GetCheckInRequest) -> pb.GetCheckInResponse:
    given = Fields(request)
    user_id, behavior = given.id("user_id"), given.optional_id("behavior", DEFAULT_CHECK_IN)
    today = day_of(app.clock(), app.settings.timezone)

    def read(view: View) -> pb.GetCheckInResponse:
        latest = checking_in.latest_check_in(view, user_id, behavior)
        if latest is None:
            return pb.GetCheckInResponse(day=today.isoformat())
        checked_in = latest.streak.last_day >= today  # later, if this replica's clock is behind
        return pb.GetCheckInResponse(
            day=latest.day if checked_in else today.isoformat(),
            checked_in=checked_in,
            streak=standing(latest.streak, today),
            rewards=map(reward_message, rewards_of(view, latest) if checked_in else []),
            last_day=latest.day,
        )

    return await app.store.of(user_id).read(read)


async def report_behavior(
    app: App, call: Call, request: pb.ReportBehaviorRequest
) -> pb.ReportBehaviorResponse:
    given = Fields(request)
    user_id, behavior = given.id("user_id"), given.id("behavior")
    if behavior.startswith(DEFAULT_CHECK_IN):
        raise given.invalid("behavior", f"can't start with {DEFAULT_CHECK_IN}: users claim those, by CheckIn")
    facts = behavior, given.number("amount", 0, MAX_AMOUNT), given.time("occurred_at")
    identity = call.idempotency_key(given, *facts)
    command = Report(identity, user_id, *facts, app.settings.timezone, await rules_for(app, behavior))
    order, rewards, replayed = await write_within_budget(app, report, command, user_id)
    return pb.ReportBehaviorResponse(
        order_id=order.id,
        rewards=map(reward_message, await for_reply(app, deliver, rewards)),
        replayed=replayed,
    )


async def reverse_behavior(
    app: App, call: Call, request: pb.ReverseBehaviorRequest
) -> pb.ReverseBehaviorResponse:
    given = Fields(request)
    user_id = given.id("user_id")
    facts = given.id("report_request_id"), given.amount() if given.has("amount") else None
    command = Reverse(call.idempotency_key(given, *facts), user_id, *facts)
    reversal, asked, replayed = await app.store.of(user_id).write(reverse, command)
    return pb.ReverseBehaviorResponse(
        order_id=reversal.order_id,
        takebacks=map(takeback_message, await for_reply(app, take_back, asked)),
        replayed=replayed,
    )


async def list_rebate_orders(
    app: App, call: Call, request: pb.ListRebateOrdersRequest
) -> pb.ListRebateOrdersResponse:
    given = Fields(request)
    user_id = given.id("user_id")
    where = [orders.c.user_id == user_id]
    if request.behavior:
        where.append(orders.c.behavior == given.id("behavior"))
    shard = app.store.of(user_id)
    rows, token = await Page(request).fetch(
        shard, orders, *where, order=["number"], newest_first=True, slot=slot_of(user_id)
    )

    def with_rewards(view: View) -> list[pb.RebateOrder]:
        load_rewards(view, rows)
        listed = {order.id: order_message(order, rewards_of(view, order)) for order in rows}
        of_these = takebacks.c.user_id == user_id, takebacks.c.order_id.in_(listed)
        for each in view.select(takebacks, *of_these, order_by=[takebacks.c.created_at, takebacks.c.place]):
            listed[each.order_id].takebacks.append(takeback_message(each))
        return list(listed.values())

    return pb.ListRebateOrdersResponse(orders=await shard.read(with_rewards), next_page_token=token)


async def put_rebate(app: App, call: Call, request: pb.PutRebateRequest) -> pb.PutRebateResponse:
    given = Fields(request)
    normalise(given.nested("rebate"), app.settings.units)
    put = Put(request.rebate, given.optional_id("etag"), request.validate_only)
    if not put.validate_only:
        await require_skus(app, put.message)
    stored = await app.store.catalog.write(put_rebates, put)
    return pb.PutRebateResponse(rebate=stored.message, etag=stored.etag, change=stored.change)


async def get_rebate(app: App, call: Call, request: pb.GetRebateRequest) -> pb.GetRebateResponse:
    stored = await rebates.get(app.store, Fields(request).id("rebate_id"))
    return pb.GetRebateResponse(rebate=stored.message, etag=stored.etag)


async def adjust_budget(app: App, call: Call, request: pb.AdjustBudgetRequest) -> pb.AdjustBudgetResponse:
    given = Fields(request)
    shard = app.store.shards[given.number("database", 0, len(app.store.shards) - 1)]
    return pb.AdjustBudgetResponse(report=await take_terms(shard, slices, given))

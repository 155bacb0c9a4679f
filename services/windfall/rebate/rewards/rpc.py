"""The RPCs that record check-ins and reported behaviours, and read what they earned."""

from windfall.allowances.budgets import apply_budget_update
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.domain.days import current_length, day_of
from windfall.rebate.domain.orders import DEFAULT_CHECK_IN
from windfall.rebate.domain.reversals import Takeback
from windfall.rebate.reversals.messages import takeback_message
from windfall.rebate.reversals.shortfalls import apply_later_payments
from windfall.rebate.rewards.check_in import CheckInCommand, latest_check_in, record_check_ins
from windfall.rebate.rewards.delivery import deliver_reward, run_before_reply
from windfall.rebate.rewards.limits import write_within_budget
from windfall.rebate.rewards.lookup import find_open_rules, rules_for, seed_for
from windfall.rebate.rewards.messages import order_message, reward_message
from windfall.rebate.rewards.orders import load_rewards, rewards_of
from windfall.rebate.rewards.report_behavior import ReportCommand, record_reports
from windfall.rebate.rewards.requests import read_check_in_behavior
from windfall.rebate.tables import allowances, orders, takebacks
from windfall.rpc import Call, Fields, Page
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.sharding import slot_of
from windfall.store import View
from windfall.values import MAX_AMOUNT

REWARD_BYTES = 1000  # a generous guess, as a page is cut before its rewards are read


async def check_in(app: App, call: Call, request: pb.CheckInRequest) -> pb.CheckInResponse:
    fields = Fields(request)
    user_id, behavior = fields.id("user_id"), read_check_in_behavior(call, fields)
    expected_day = fields.day("expected_day") if request.expected_day else None
    rules = rules_for(user_segments(call, fields), await find_open_rules(app, behavior))
    command = CheckInCommand(
        call.origin, user_id, behavior, expected_day, app.settings.timezone, rules, seed_for(app, rules)
    )
    key = command.order_key(expected_day or day_of(app.clock(), app.settings.timezone))
    await admit(app, "check_in", command, lambda: app.store.of(user_id).get(orders, key))
    order, rewards, replayed = await write_within_budget(app, record_check_ins, command, user_id)
    return pb.CheckInResponse(
        day=order.day,
        streak=order.streak_days,
        rewards=map(reward_message, await run_before_reply(app, deliver_reward, rewards)),
        replayed=replayed,
        order_id=order.id,
    )


async def get_check_in(app: App, call: Call, request: pb.GetCheckInRequest) -> pb.GetCheckInResponse:
    fields = Fields(request)
    user_id, behavior = fields.id("user_id"), fields.optional_id("behavior", DEFAULT_CHECK_IN)
    today = day_of(app.clock(), app.settings.timezone)

    def read(view: View) -> pb.GetCheckInResponse:
        latest = latest_check_in(view, user_id, behavior)
        if latest is None:
            return pb.GetCheckInResponse(day=today.isoformat())
        checked_in = latest.streak.last_day >= today  # later, if this replica's clock is behind
        return pb.GetCheckInResponse(
            day=latest.day if checked_in else today.isoformat(),
            checked_in=checked_in,
            streak=current_length(latest.streak, today),
            rewards=map(reward_message, rewards_of(view, latest) if checked_in else []),
            last_day=latest.day,
        )

    return await app.store.of(user_id).read(read)


async def report_behavior(
    app: App, call: Call, request: pb.ReportBehaviorRequest
) -> pb.ReportBehaviorResponse:
    fields = Fields(request)
    user_id, behavior = fields.id("user_id"), fields.id("behavior")
    if behavior.startswith(DEFAULT_CHECK_IN):
        raise fields.invalid(
            "behavior", f"can't start with {DEFAULT_CHECK_IN}: users claim those, by CheckIn"
        )
    parameters = behavior, fields.number("amount", 0, MAX_AMOUNT), fields.time("occurred_at")
    idempotency_key = call.idempotency_key(fields, *parameters)
    rules = rules_for(user_segments(call, fields), await find_open_rules(app, behavior))
    command = ReportCommand(
        idempotency_key, user_id, *parameters, app.settings.timezone, rules, seed_for(app, rules)
    )
    order, rewards, replayed = await write_within_budget(app, record_reports, command, user_id)
    return pb.ReportBehaviorResponse(
        order_id=order.id,
        rewards=map(reward_message, await run_before_reply(app, deliver_reward, rewards)),
        replayed=replayed,
    )


async def list_rebate_orders(
    app: App, call: Call, request: pb.ListRebateOrdersRequest
) -> pb.ListRebateOrdersResponse:
    fields = Fields(request)
    user_id = fields.id("user_id")
    where = [orders.c.user_id == user_id]
    if request.behavior:
        where.append(orders.c.behavior == fields.id("behavior"))
    shard = app.store.of(user_id)
    rows, token = await Page(request).fetch(
        shard,
        orders,
        *where,
        order=["number"],
        newest_first=True,
        slot=slot_of(user_id),
        bytes_of=lambda order: order.rewards * REWARD_BYTES,
    )

    def read(view: View) -> tuple[dict[str, pb.RebateOrder], list[Takeback]]:
        load_rewards(view, rows)
        listed = {order.id: order_message(order, rewards_of(view, order)) for order in rows}
        of_these = takebacks.c.user_id == user_id, takebacks.c.order_id.in_(listed)
        return listed, view.select(takebacks, *of_these, order_by=[takebacks.c.created_at, takebacks.c.place])

    listed, asked = await shard.read(read)
    for each in await apply_later_payments(app, user_id, asked):
        listed[each.order_id].takebacks.append(takeback_message(each))
    return pb.ListRebateOrdersResponse(orders=listed.values(), next_page_token=token)


async def adjust_budget(app: App, call: Call, request: pb.AdjustBudgetRequest) -> pb.AdjustBudgetResponse:
    fields = Fields(request)
    shard = app.store.shards[fields.number("database", 0, len(app.store.shards) - 1)]
    return pb.AdjustBudgetResponse(report=await apply_budget_update(app, shard, allowances, fields))

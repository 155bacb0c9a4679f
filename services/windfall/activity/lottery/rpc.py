"""The RPCs that define, enter, close, draw and cancel lotteries."""

from windfall.activity.lottery.cancelling import CancelCommand, finish_cancellation, start_cancellations
from windfall.activity.lottery.catalog import find_lottery, with_fixed_terms
from windfall.activity.lottery.closing import CloseCommand, close_entries
from windfall.activity.lottery.drawing import DrawTiersCommand, draw_tiers
from windfall.activity.lottery.entering import EnterCommand, place_entry
from windfall.activity.lottery.importing import ImportCommand, import_tickets
from windfall.activity.lottery.messages import winner_message
from windfall.activity.lottery.put_lottery import (
    MAX_TICKETS,
    MAX_TIERS,
    PutLotteryCommand,
    normalise_lottery,
    put_lotteries,
)
from windfall.activity.lottery.reading import read_status
from windfall.activity.lottery.replacing import replace_absent
from windfall.activity.sku_orders.prices import price_messages
from windfall.activity.sku_orders.saga import require_completed
from windfall.activity.tables import sku_orders
from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.concurrency import shielded
from windfall.rpc import Call, Fields
from windfall.rpc.definitions import parse_put
from windfall.rpc.prices import expected_prices
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.runtime.admission import admit
from windfall.runtime.awards import fetch_award
from windfall.runtime.units import declared_units
from windfall.values import MAX_BATCH


async def put_lottery(app: App, call: Call, request: pb.PutLotteryRequest) -> pb.PutLotteryResponse:
    fields = Fields(request)
    normalise_lottery(fields.nested("lottery"), await declared_units(app, fields), app.settings.timezone.key)
    put, awards = parse_put(call, fields, request.lottery), {}
    for award_id in dict.fromkeys(tier.award_id for tier in request.lottery.tiers):
        if award := await fetch_award(app, award_id, missing_ok=put.validate_only):
            awards[award_id] = award
    lottery, etag, change = await app.store.catalog.write(put_lotteries, PutLotteryCommand(put, awards))
    return pb.PutLotteryResponse(lottery=lottery, etag=etag, change=change)


async def enter_lottery(app: App, call: Call, request: pb.EnterLotteryRequest) -> pb.EnterLotteryResponse:
    fields = Fields(request)
    user_id, lottery_id = fields.id("user_id"), fields.id("lottery_id")
    tickets, expected = fields.number("tickets", 1, MAX_TICKETS, default=1), expected_prices(fields)
    key, segments = call.idempotency_key(fields, lottery_id, tickets, expected), user_segments(call, fields)
    command = EnterCommand(key, user_id, lottery_id, tickets, expected, segments, is_invited=not call.user_id)
    await admit(app, "exchange", command, lambda: app.store.of(user_id).get(sku_orders, command.order_key))
    order, replayed = await place_entry(app, command)
    require_completed(order)
    return pb.EnterLotteryResponse(
        order_id=order.id,
        entrant=pb.Entrant.FromString(order.answer),
        paid=price_messages(order.prices),
        replayed=replayed,
    )


async def import_entrants(
    app: App, call: Call, request: pb.ImportEntrantsRequest
) -> pb.ImportEntrantsResponse:
    fields = Fields(request)
    lottery_id, operator = fields.id("lottery_id"), call.operator(fields)
    rows = fields.each("entrants", min_items=1, max_items=MAX_BATCH)
    lottery = await find_lottery(app, lottery_id)
    tickets = _read_tickets(rows, lottery.spec.max_tickets)
    lottery.run.require_state(lottery.spec, app.clock(), "enter", "not_begun", "open")
    if not request.validate_only:
        lottery = await with_fixed_terms(app, lottery)
    command = ImportCommand(lottery, tickets, request.validate_only, operator)
    changed, frozen = await import_tickets(app, command)
    return pb.ImportEntrantsResponse(
        changed_count=changed, unchanged_count=len(tickets) - changed - len(frozen), frozen_user_ids=frozen
    )


def _read_tickets(rows: list[Fields], most: int) -> dict[str, int]:
    tickets: dict[str, int] = {}
    for row in rows:
        if (user_id := row.id("user_id")) in tickets:
            raise row.invalid("user_id", f"is {user_id!r}, who is listed already")
        tickets[user_id] = row.number("tickets", 0, most) if row.has("tickets") else 1
    return tickets


async def close_lottery(app: App, call: Call, request: pb.CloseLotteryRequest) -> pb.CloseLotteryResponse:
    fields = Fields(request)
    lottery = await close_entries(app, CloseCommand(fields.id("lottery_id"), call.operator(fields)))
    return pb.CloseLotteryResponse(status=await read_status(app, lottery))


async def draw_lottery(app: App, call: Call, request: pb.DrawLotteryRequest) -> pb.DrawLotteryResponse:
    fields = Fields(request)
    command = DrawTiersCommand(
        fields.id("lottery_id"),
        fields.ids("tier_ids", max_items=MAX_TIERS),
        fields.text("public_value").strip(),
        call.operator(fields),
    )
    return pb.DrawLotteryResponse(status=await read_status(app, await draw_tiers(app, command)))


async def replace_winner(app: App, call: Call, request: pb.ReplaceWinnerRequest) -> pb.ReplaceWinnerResponse:
    fields = Fields(request)
    replaced, replacement, replayed = await replace_absent(
        app, fields.id("lottery_id"), fields.id("user_id"), call.operator(fields, needs_reason=True)
    )
    return pb.ReplaceWinnerResponse(
        replaced=winner_message(replaced),
        replacement=winner_message(replacement) if replacement else None,
        replayed=replayed,
    )


async def cancel_lottery(app: App, call: Call, request: pb.CancelLotteryRequest) -> pb.CancelLotteryResponse:
    fields = Fields(request)
    command = CancelCommand(fields.id("lottery_id"), call.operator(fields, needs_reason=True))
    lottery = await app.store.catalog.write(start_cancellations, command)
    lottery = await shielded(finish_cancellation(app, lottery))
    return pb.CancelLotteryResponse(status=await read_status(app, lottery))

"""The RPCs that move credit, and those that read balances and entries."""

from collections.abc import Sequence

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain.ledger import Account, Entry, Purpose
from windfall.credit.domain.lots import by_time
from windfall.credit.domain.shortfalls import ShortfallSpec
from windfall.credit.ledger.balances import read_balance
from windfall.credit.ledger.history import explain_entries, read_language
from windfall.credit.ledger.messages import entry_message
from windfall.credit.ledger.posting import TransferCommand, grant_credit, spend_credit
from windfall.credit.ledger.reclaiming import ReclaimCommand, reclaim_credit
from windfall.credit.ledger.refunding import RefundCommand, refund_credit
from windfall.credit.tables import accounts, entries
from windfall.credit.units.rules import current_rules, find_unit
from windfall.rpc import Call, Fields, Page
from windfall.rpc.expiry import expiring_messages
from windfall.runtime import App
from windfall.runtime.units import read_unit
from windfall.sharding import slot_of
from windfall.values import MAX_BATCH, Micros

_ORDER = "created_at", "unit", "number"


async def grant(app: App, call: Call, request: pb.GrantRequest) -> pb.GrantResponse:
    fields = Fields(request)
    command = await _parse_transfer(app, call, fields, fields.account(), fields.time("expire_time"))
    command = command._replace(rules=await current_rules(app))
    if request.company_id and not call.is_internal:
        command = command._replace(operator=call.operator(fields))
    shard = app.store.of(command.user_id)
    entry, replayed = await shard.write(grant_credit, command, critical=call.is_internal)
    return pb.GrantResponse(
        entry_id=entry.id,
        balance=entry.closing_balance,
        shortfall_paid=entry.shortfall_paid,
        replayed=replayed,
    )


async def spend(app: App, call: Call, request: pb.SpendRequest) -> pb.SpendResponse:
    fields = Fields(request)
    command = await _parse_transfer(app, call, fields, fields.account())
    shard = app.store.of(command.user_id)
    entry, replayed = await shard.write(spend_credit, command, critical=call.is_internal)
    expiring = expiring_messages(by_time(entry.expiring))
    return pb.SpendResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed, expiring=expiring)


async def refund(app: App, call: Call, request: pb.RefundRequest) -> pb.RefundResponse:
    fields = Fields(request)
    user_id, spend_id, reason = fields.account(), fields.id("spend_request_id"), fields.text("reason")
    amount = fields.amount() if fields.has("amount") else None
    idempotency_key = call.idempotency_key(fields, spend_id, reason, *([amount] if amount else []))
    command = RefundCommand(idempotency_key, user_id, spend_id, reason, amount, await current_rules(app))
    entry, replayed = await app.store.of(user_id).write(refund_credit, command, critical=call.is_internal)
    if entry is None:
        return pb.RefundResponse(replayed=replayed)
    return pb.RefundResponse(
        entry_id=entry.id,
        balance=entry.closing_balance,
        amount=entry.amount,
        shortfall_paid=entry.shortfall_paid,
        unit=entry.unit,
        replayed=replayed,
    )


async def reclaim(app: App, call: Call, request: pb.ReclaimRequest) -> pb.ReclaimResponse:
    fields = Fields(request)
    transfer, shortfall = await _parse_transfer(app, call, fields, fields.id("user_id")), None
    if fields.has("shortfall"):
        reversed_at = fields.nested("shortfall").time("reverse_time") or app.clock()
        shortfall = ShortfallSpec(reversed_at, request.shortfall.from_earnings)
    command = ReclaimCommand(transfer, shortfall, fields.optional_id("grant_request_id"))
    result = await app.store.of(transfer.user_id).write(reclaim_credit, command, critical=True)
    return pb.ReclaimResponse(amount=result.amount, expired=result.waived, replayed=result.replayed)


async def claw_back(app: App, call: Call, request: pb.ClawBackRequest) -> pb.ClawBackResponse:
    fields = Fields(request)
    request_id, user_id = fields.id("request_id"), fields.id("user_id")
    unit = await read_unit(app, fields, find_unit)
    operator = call.operator(fields, needs_reason=True)
    purpose = Purpose("clawback", request_id, fields.optional_id("campaign"), operator.reason)
    transfer = TransferCommand.of(call.origin, request_id, user_id, unit, fields.amount(), purpose)
    command = ReclaimCommand(transfer._replace(operator=operator), shortfall=None)
    result = await app.store.of(user_id).write(reclaim_credit, command)
    response = pb.ClawBackResponse(amount=result.amount, unit=unit, replayed=result.replayed)
    if result.entry:
        response.entry_id, response.balance = result.entry.id, result.entry.balance
    return response


async def _parse_transfer(
    app: App, call: Call, fields: Fields, account: str, expires_at: Micros | None = None
) -> TransferCommand:
    request_id = fields.id("request_id")
    kind, source_id = "request", request_id
    if fields.has("source"):
        source = fields.nested("source")
        kind, source_id = source.id("kind"), source.id("id")
    purpose = Purpose(kind, source_id, fields.optional_id("campaign"), fields.text("reason"))
    return TransferCommand.of(
        call.origin,
        request_id,
        account,
        await read_unit(app, fields, find_unit),
        fields.amount(),
        purpose,
        expires_at,
    )


async def get_balance(app: App, call: Call, request: pb.GetBalanceRequest) -> pb.GetBalanceResponse:
    fields = Fields(request)
    user_id, unit = fields.account(), await read_unit(app, fields, find_unit)
    account = await app.store.of(user_id).get(accounts, (user_id, unit)) or Account(user_id, unit)
    balance = await read_balance(app, account)
    return pb.GetBalanceResponse(**{field.name: value for field, value in balance.ListFields()})


async def list_balances(app: App, call: Call, request: pb.ListBalancesRequest) -> pb.ListBalancesResponse:
    user_id = Fields(request).account()
    rows, token = await Page(request).fetch(
        app.store.of(user_id), accounts, accounts.c.user_id == user_id, accounts.c.entries > 0, order=["unit"]
    )
    balances = [await read_balance(app, row) for row in rows]
    return pb.ListBalancesResponse(balances=balances, next_page_token=token)


async def list_entries(app: App, call: Call, request: pb.ListEntriesRequest) -> pb.ListEntriesResponse:
    fields = Fields(request)
    user_id, source_ids = fields.account(), fields.ids("source_ids", max_items=MAX_BATCH)
    rows, token = await _fetch_entries(app, fields, Page(request), user_id, source_ids)
    return pb.ListEntriesResponse(entries=map(entry_message, rows), next_page_token=token)


async def list_history(app: App, call: Call, request: pb.ListHistoryRequest) -> pb.ListHistoryResponse:
    fields, page = Fields(request), Page(request)
    user_id, language = fields.id("user_id"), read_language(fields)
    rows, token = await _fetch_entries(app, fields, page, user_id)
    shown, token = page.shorten(await explain_entries(app, user_id, rows, language), rows, _ORDER, token)
    return pb.ListHistoryResponse(entries=shown, next_page_token=token)


async def _fetch_entries(
    app: App, fields: Fields, page: Page, user_id: str, source_ids: Sequence[str] = ()
) -> tuple[list[Entry], str]:
    where = [entries.c.user_id == user_id]
    if fields.message.unit:
        where.append(entries.c.unit == await read_unit(app, fields, find_unit))
    if source_ids:
        where.append(entries.c.source_id.in_(source_ids))
    return await page.fetch(
        app.store.of(user_id), entries, *where, order=_ORDER, newest_first=True, slot=slot_of(user_id)
    )

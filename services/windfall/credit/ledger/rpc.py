"""The RPCs that move credit, and those that read balances and entries."""

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain.ledger import Account, Purpose
from windfall.credit.ledger.messages import entry_message
from windfall.credit.ledger.posting import (
    RefundCommand,
    TransferCommand,
    grant_credit,
    reclaim_credit,
    refund_credit,
    spend_credit,
)
from windfall.credit.tables import accounts, entries
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.values import MAX_BATCH


async def grant(app: App, call: Call, request: pb.GrantRequest) -> pb.GrantResponse:
    given = Fields(request)
    command = _parse_transfer(app, call, given, given.account())
    shard = app.store.of(command.user_id)
    entry, replayed = await shard.write(grant_credit, command, critical=call.is_internal)
    return pb.GrantResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed)


async def spend(app: App, call: Call, request: pb.SpendRequest) -> pb.SpendResponse:
    given = Fields(request)
    command = _parse_transfer(app, call, given, given.account())
    shard = app.store.of(command.user_id)
    entry, replayed = await shard.write(spend_credit, command, critical=call.is_internal)
    return pb.SpendResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed)


async def refund(app: App, call: Call, request: pb.RefundRequest) -> pb.RefundResponse:
    given = Fields(request)
    user_id, spend_id, reason = given.account(), given.id("spend_request_id"), given.text("reason")
    command = RefundCommand(call.idempotency_key(given, spend_id, reason), user_id, spend_id, reason)
    entry, replayed = await app.store.of(user_id).write(refund_credit, command, critical=call.is_internal)
    if entry is None:
        return pb.RefundResponse(replayed=replayed)
    return pb.RefundResponse(
        entry_id=entry.id, balance=entry.balance, amount=entry.amount, unit=entry.unit, replayed=replayed
    )


async def reclaim(app: App, call: Call, request: pb.ReclaimRequest) -> pb.ReclaimResponse:
    given = Fields(request)
    command = _parse_transfer(app, call, given, given.id("user_id"))
    amount, replayed = await app.store.of(command.user_id).write(reclaim_credit, command, critical=True)
    return pb.ReclaimResponse(amount=amount, replayed=replayed)


def _parse_transfer(app: App, call: Call, given: Fields, account: str) -> TransferCommand:
    request_id = given.id("request_id")
    kind, source_id = "request", request_id
    if given.has("source"):
        source = given.nested("source")
        kind, source_id = source.id("kind"), source.id("id")
    purpose = Purpose(kind, source_id, given.optional_id("campaign"), given.text("reason"))
    return TransferCommand.of(
        call.origin, request_id, account, given.unit(app.settings.units), given.amount(), purpose
    )


async def get_balance(app: App, call: Call, request: pb.GetBalanceRequest) -> pb.GetBalanceResponse:
    given = Fields(request)
    user_id, unit = given.account(), given.unit(app.settings.units)
    account = await app.store.of(user_id).get(accounts, (user_id, unit)) or Account(user_id, unit)
    return pb.GetBalanceResponse(balance=account.balance, lifetime_total=account.lifetime_total, unit=unit)


async def list_balances(app: App, call: Call, request: pb.ListBalancesRequest) -> pb.ListBalancesResponse:
    user_id = Fields(request).account()
    rows, token = await Page(request).fetch(
        app.store.of(user_id), accounts, accounts.c.user_id == user_id, accounts.c.entries > 0, order=["unit"]
    )
    balances = [
        pb.Balance(unit=row.unit, balance=row.balance, lifetime_total=row.lifetime_total) for row in rows
    ]
    return pb.ListBalancesResponse(balances=balances, next_page_token=token)


async def list_entries(app: App, call: Call, request: pb.ListEntriesRequest) -> pb.ListEntriesResponse:
    given = Fields(request)
    user_id = given.account()
    where = [entries.c.user_id == user_id]
    if request.unit:
        where.append(entries.c.unit == given.unit(app.settings.units))
    if source_ids := given.ids("source_ids", max_items=MAX_BATCH):
        where.append(entries.c.source_id.in_(source_ids))
    rows, token = await Page(request).fetch(
        app.store.of(user_id),
        entries,
        *where,
        order=["created_at", "unit", "number"],
        newest_first=True,
        slot=slot_of(user_id),
    )
    return pb.ListEntriesResponse(entries=map(entry_message, rows), next_page_token=token)

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit import grant as granting
from windfall.credit import refund as refunding
from windfall.credit import spend as spending
from windfall.credit.domain import Account, Purpose
from windfall.credit.messages import entry_message
from windfall.credit.posting import Transfer
from windfall.credit.tables import accounts, entries
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of


async def grant(app: App, call: Call, request: pb.GrantRequest) -> pb.GrantResponse:
    transfer = _transfer(app, call, Fields(request))
    shard = app.store.of(transfer.user_id)
    entry, replayed = await shard.write(granting.grant, transfer, assured=call.is_later_step)
    return pb.GrantResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed)


async def spend(app: App, call: Call, request: pb.SpendRequest) -> pb.SpendResponse:
    transfer = _transfer(app, call, Fields(request))
    shard = app.store.of(transfer.user_id)
    entry, replayed = await shard.write(spending.spend, transfer, assured=call.is_later_step)
    return pb.SpendResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed)


async def refund(app: App, call: Call, request: pb.RefundRequest) -> pb.RefundResponse:
    given = Fields(request)
    user_id, spend_id, reason = given.id("user_id"), given.id("spend_request_id"), given.text("reason")
    command = refunding.Refund(call.request(given, spend_id, reason), user_id, spend_id, reason)
    entry, replayed = await app.store.of(user_id).write(refunding.refund, command, assured=call.is_later_step)
    if entry is None:
        return pb.RefundResponse(replayed=replayed)
    return pb.RefundResponse(
        entry_id=entry.id, balance=entry.balance, amount=entry.amount, unit=entry.unit, replayed=replayed
    )


async def get_balance(app: App, call: Call, request: pb.GetBalanceRequest) -> pb.GetBalanceResponse:
    given = Fields(request)
    user_id, unit = given.id("user_id"), given.unit(app.settings.units)
    account = await app.store.of(user_id).get(accounts, (user_id, unit)) or Account(user_id, unit)
    return pb.GetBalanceResponse(balance=account.balance, lifetime_total=account.lifetime_total, unit=unit)


async def list_balances(app: App, call: Call, request: pb.ListBalancesRequest) -> pb.ListBalancesResponse:
    user_id = Fields(request).id("user_id")
    rows, token = await Page(request).fetch(
        app.store.of(user_id), accounts, accounts.c.user_id == user_id, accounts.c.entries > 0, order=["unit"]
    )
    balances = [
        pb.Balance(unit=row.unit, balance=row.balance, lifetime_total=row.lifetime_total) for row in rows
    ]
    return pb.ListBalancesResponse(balances=balances, next_page_token=token)


async def list_entries(app: App, call: Call, request: pb.ListEntriesRequest) -> pb.ListEntriesResponse:
    given = Fields(request)
    user_id = given.id("user_id")
    where = [entries.c.user_id == user_id]
    if request.unit:
        where.append(entries.c.unit == given.unit(app.settings.units))
    rows, token = await Page(request).fetch(
        app.store.of(user_id),
        entries,
        *where,
        order=["created_at", "unit", "number"],
        newest_first=True,
        slot=slot_of(user_id),
    )
    return pb.ListEntriesResponse(entries=map(entry_message, rows), next_page_token=token)


def _transfer(app: App, call: Call, given: Fields) -> Transfer:
    request_id = given.id("request_id")
    kind, source_id = "request", request_id
    if given.has("source"):
        source = given.nested("source")
        kind, source_id = source.id("kind"), source.id("id")
    purpose = Purpose(kind, source_id, given.optional_id("campaign"), given.text("reason"))
    return Transfer.of(
        call.origin, request_id, given.id("user_id"), given.unit(app.settings.units), given.amount(), purpose
    )

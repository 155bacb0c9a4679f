from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit import budget
from windfall.credit import grant as granting
from windfall.credit import reclaim as reclaiming
from windfall.credit import refund as refunding
from windfall.credit import spend as spending
from windfall.credit.domain import Account, Purpose
from windfall.credit.messages import entry_message
from windfall.credit.posting import Transfer
from windfall.credit.tables import accounts, entries
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.sharding import slot_of
from windfall.store import Key
from windfall.values import MAX_AMOUNT, MAX_BATCH, MAX_INT64


async def grant(app: App, call: Call, request: pb.GrantRequest) -> pb.GrantResponse:
    given = Fields(request)
    transfer = _transfer(app, call, given, given.account())
    shard = app.store.of(transfer.user_id)
    entry, replayed = await shard.write(granting.grant, transfer, critical=call.is_internal)
    return pb.GrantResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed)


async def spend(app: App, call: Call, request: pb.SpendRequest) -> pb.SpendResponse:
    given = Fields(request)
    transfer = _transfer(app, call, given, given.account())
    shard = app.store.of(transfer.user_id)
    entry, replayed = await shard.write(spending.spend, transfer, critical=call.is_internal)
    return pb.SpendResponse(entry_id=entry.id, balance=entry.balance, replayed=replayed)


async def refund(app: App, call: Call, request: pb.RefundRequest) -> pb.RefundResponse:
    given = Fields(request)
    user_id, spend_id, reason = given.account(), given.id("spend_request_id"), given.text("reason")
    command = refunding.Refund(call.idempotency_key(given, spend_id, reason), user_id, spend_id, reason)
    entry, replayed = await app.store.of(user_id).write(refunding.refund, command, critical=call.is_internal)
    if entry is None:
        return pb.RefundResponse(replayed=replayed)
    return pb.RefundResponse(
        entry_id=entry.id, balance=entry.balance, amount=entry.amount, unit=entry.unit, replayed=replayed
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
    if source_ids := given.ids("source_ids", most=MAX_BATCH):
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


async def reclaim(app: App, call: Call, request: pb.ReclaimRequest) -> pb.ReclaimResponse:
    given = Fields(request)
    transfer = _transfer(app, call, given, given.id("user_id"))
    amount, replayed = await app.store.of(transfer.user_id).write(reclaiming.reclaim, transfer, critical=True)
    return pb.ReclaimResponse(amount=amount, replayed=replayed)


async def put_budget(app: App, call: Call, request: pb.PutBudgetRequest) -> pb.PutBudgetResponse:
    given = Fields(request).nested("budget")
    key, total = _budget_key(app, given), given.number("total", 0, MAX_AMOUNT)
    put = budget.PutBudget(key, total, Fields(request).optional_id("etag"), request.validate_only)
    return pb.PutBudgetResponse(
        budget=pb.Budget(campaign=key[0], unit=key[1], total=total),
        etag=budget.etag_of(total),
        change=await budget.put_budget(app, put),
    )


async def get_budget(app: App, call: Call, request: pb.GetBudgetRequest) -> pb.GetBudgetResponse:
    key = _budget_key(app, Fields(request))
    found = pb.Budget(campaign=key[0], unit=key[1], total=await budget.total_of(app, key))
    spent = await app.singleton(budget.treasury).publish(key)
    return pb.GetBudgetResponse(budget=found, spent=spent, etag=budget.etag_of(found.total))


async def refill_budget(app: App, call: Call, request: pb.RefillBudgetRequest) -> pb.RefillBudgetResponse:
    given, treasury = Fields(request), app.singleton(budget.treasury)
    key, holder = (given.id("campaign"), given.id("unit")), given.id("holder")
    if holder not in treasury.holders:
        raise given.invalid("holder", f"must be one of {', '.join(treasury.holders)}")
    amount = given.number("amount", 1, MAX_INT64)
    await budget.total_of(app, key)
    await treasury.refill(key, holder, amount)
    return pb.RefillBudgetResponse()


def _budget_key(app: App, given: Fields) -> Key:
    return given.id("campaign"), given.unit(app.settings.units)


def _transfer(app: App, call: Call, given: Fields, account: str) -> Transfer:
    request_id = given.id("request_id")
    kind, source_id = "request", request_id
    if given.has("source"):
        source = given.nested("source")
        kind, source_id = source.id("kind"), source.id("id")
    purpose = Purpose(kind, source_id, given.optional_id("campaign"), given.text("reason"))
    return Transfer.of(
        call.origin, request_id, account, given.unit(app.settings.units), given.amount(), purpose
    )

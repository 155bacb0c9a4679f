"""The RPCs that set, read and refill a budget."""

from functools import partial

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.concurrency import shielded
from windfall.credit.budgets.pool import (
    PutBudgetCommand,
    budget_pool,
    etag_of,
    find_budget,
    publish_budget,
    put_budgets,
    update_message,
)
from windfall.credit.tables import budgets
from windfall.credit.units.rules import find_unit
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.runtime.units import declared_units, read_unit
from windfall.values import MAX_AMOUNT, MAX_INT64


async def put_budget(app: App, call: Call, request: pb.PutBudgetRequest) -> pb.PutBudgetResponse:
    fields = Fields(request).nested("budget")
    units = await declared_units(app, Fields(request), find_unit)
    key, total = (fields.id("campaign"), fields.unit(units)), fields.number("total", 0, MAX_AMOUNT)
    etag, operator = Fields(request).optional_id("etag"), call.operator(Fields(request))
    command = PutBudgetCommand(key, total, etag, request.validate_only, operator)
    change = await app.store.catalog.write(put_budgets, command)
    if not request.validate_only:
        await shielded(publish_budget(app, command, change))
    budget = pb.Budget(campaign=key[0], unit=key[1], total=total)
    return pb.PutBudgetResponse(budget=budget, etag=etag_of(total), change=change)


async def get_budget(app: App, call: Call, request: pb.GetBudgetRequest) -> pb.GetBudgetResponse:
    fields = Fields(request)
    key = fields.id("campaign"), await read_unit(app, fields, find_unit)
    pool = await find_budget(app, key)
    budget = pb.Budget(campaign=key[0], unit=key[1], total=pool.total)
    spent = await app.singleton(budget_pool).spent(pool)
    return pb.GetBudgetResponse(budget=budget, spent=spent, etag=etag_of(budget.total))


async def list_budgets(app: App, call: Call, request: pb.ListBudgetsRequest) -> pb.ListBudgetsResponse:
    campaign = Fields(request).optional_id("campaign")
    where = [budgets.table.c.owner == campaign] if campaign else []
    pools, token = await Page(request).fetch(
        app.store.catalog, budgets.table, *where, order=["owner", "unit"]
    )
    listed = [pb.Budget(campaign=pool.owner, unit=pool.unit, total=pool.total) for pool in pools]
    return pb.ListBudgetsResponse(budgets=listed, next_page_token=token)


async def refill_budget(app: App, call: Call, request: pb.RefillBudgetRequest) -> pb.RefillBudgetResponse:
    fields, pool = Fields(request), app.singleton(budget_pool)
    key, holder = (fields.id("campaign"), fields.id("unit")), _parse_holder(app, fields)
    amount = fields.number("amount", 1, MAX_INT64)
    await find_budget(app, key)  # raises NotFound if there is no such budget
    await pool.refill(key, holder, amount)
    return pb.RefillBudgetResponse()


async def get_budget_updates(
    app: App, call: Call, request: pb.GetBudgetUpdatesRequest
) -> pb.GetBudgetUpdatesResponse:
    read = partial(app.singleton(budget_pool).missed_updates, _parse_holder(app, Fields(request)))
    return pb.GetBudgetUpdatesResponse(updates=map(update_message, await app.store.catalog.read(read)))


def _parse_holder(app: App, fields: Fields) -> str:
    holder, holders = fields.id("holder"), app.singleton(budget_pool).holders
    if holder not in holders:
        raise fields.invalid("holder", f"must be one of {', '.join(holders)}")
    return holder

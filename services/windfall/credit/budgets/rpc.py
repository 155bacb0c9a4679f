"""The RPCs that set, read and refill a budget."""

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.concurrency import shielded
from windfall.credit.budgets.pool import PutBudgetCommand, budget_pool, etag_of, find_total, put_budgets
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.store import Key
from windfall.values import MAX_AMOUNT, MAX_INT64


async def put_budget(app: App, call: Call, request: pb.PutBudgetRequest) -> pb.PutBudgetResponse:
    fields = Fields(request).nested("budget")
    key, total = _parse_budget_key(app, fields), fields.number("total", 0, MAX_AMOUNT)
    command = PutBudgetCommand(key, total, Fields(request).optional_id("etag"), request.validate_only)
    change = await app.store.catalog.write(put_budgets, command)
    if not request.validate_only:
        await shielded(app.singleton(budget_pool).publish(key))
    budget = pb.Budget(campaign=key[0], unit=key[1], total=total)
    return pb.PutBudgetResponse(budget=budget, etag=etag_of(total), change=change)


async def get_budget(app: App, call: Call, request: pb.GetBudgetRequest) -> pb.GetBudgetResponse:
    key = _parse_budget_key(app, Fields(request))
    budget = pb.Budget(campaign=key[0], unit=key[1], total=await find_total(app, key))
    spent = await app.singleton(budget_pool).publish(key)
    return pb.GetBudgetResponse(budget=budget, spent=spent, etag=etag_of(budget.total))


async def refill_budget(app: App, call: Call, request: pb.RefillBudgetRequest) -> pb.RefillBudgetResponse:
    fields, pool = Fields(request), app.singleton(budget_pool)
    key, holder = (fields.id("campaign"), fields.id("unit")), fields.id("holder")
    if holder not in pool.holders:
        raise fields.invalid("holder", f"must be one of {', '.join(pool.holders)}")
    amount = fields.number("amount", 1, MAX_INT64)
    await find_total(app, key)  # raises NotFound if there is no such budget
    await pool.refill(key, holder, amount)
    return pb.RefillBudgetResponse()


def _parse_budget_key(app: App, fields: Fields) -> Key:
    return fields.id("campaign"), fields.unit(app.settings.units)

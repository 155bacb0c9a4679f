"""The RPCs that other services call to decide draws, and to keep the stock and the budgets that they use."""

from functools import partial

from windfall.allowances.budgets import apply_budget_update, catch_up_with_budgets
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.raffle.results import roll_response
from windfall.rpc import Call, Fields, batch_result_message, run_batch
from windfall.runtime import App
from windfall.strategy.rolls.messages import (
    check_batch_size,
    has_room_for_large_terms,
    parse_roll,
)
from windfall.strategy.rolls.return_stock import return_units
from windfall.strategy.rolls.roll_batch import roll_batch
from windfall.strategy.tables import allowances


async def batch_roll(app: App, call: Call, request: pb.BatchRollRequest) -> pb.BatchRollResponse:
    check_batch_size(request)
    if any(each.budget_campaign for each in request.requests):
        await catch_up_with_budgets(app, app.store.catalog, allowances)
    outcomes = await run_batch(request, parse_roll, partial(roll_batch, app))
    response = partial(roll_response, whole_terms=has_room_for_large_terms(outcomes))
    results = [batch_result_message(pb.BatchRollResponse.Result, response, each) for each in outcomes]
    return pb.BatchRollResponse(results=results)


async def return_stock(app: App, call: Call, request: pb.ReturnStockRequest) -> pb.ReturnStockResponse:
    returned = await app.store.catalog.write(return_units, Fields(request).id("draw_id"), critical=True)
    return pb.ReturnStockResponse(returned=returned)


async def adjust_budget(app: App, call: Call, request: pb.AdjustBudgetRequest) -> pb.AdjustBudgetResponse:
    return pb.AdjustBudgetResponse(
        report=await apply_budget_update(app, app.store.catalog, allowances, Fields(request))
    )

from functools import partial

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.catalog import Put
from windfall.rpc import Call, Fields, run_batch
from windfall.runtime import App
from windfall.store import View
from windfall.strategy.blacklist import update_blacklists
from windfall.strategy.domain.design import draw_up
from windfall.strategy.editions import Edition, current_number, edition_of
from windfall.strategy.messages import normalise, odds_message, result_message
from windfall.strategy.put import Proposal, copy_awards, put_strategies
from windfall.strategy.requests import check_size, design_of, roll_of, update_of
from windfall.strategy.roll import roll_all
from windfall.strategy.tables import Stock, stock, strategies


async def put_strategy(app: App, call: Call, request: pb.PutStrategyRequest) -> pb.PutStrategyResponse:
    given = Fields(request)
    design = design_of(given.nested("strategy"))
    plan = draw_up(design)
    normalise(request.strategy, plan)
    put = Put(request.strategy, given.optional_id("etag"), request.validate_only)
    awards = await copy_awards(app, plan, missing_ok=request.validate_only)
    stored, version = await app.store.catalog.write(put_strategies, Proposal(put, plan, design.stock, awards))
    return pb.PutStrategyResponse(
        strategy=stored.message, etag=stored.etag, change=stored.change, version=version
    )


async def get_strategy(app: App, call: Call, request: pb.GetStrategyRequest) -> pb.GetStrategyResponse:
    strategy_id = Fields(request).id("strategy_id")
    stored = await strategies.get(app.store, strategy_id)
    version = await current_number(app, strategy_id)
    return pb.GetStrategyResponse(strategy=stored.message, etag=stored.etag, version=version)


async def get_current_version(
    app: App, call: Call, request: pb.GetCurrentVersionRequest
) -> pb.GetCurrentVersionResponse:
    return pb.GetCurrentVersionResponse(version=await current_number(app, Fields(request).id("strategy_id")))


async def get_odds(app: App, call: Call, request: pb.GetOddsRequest) -> pb.GetOddsResponse:
    strategy_id = Fields(request).id("strategy_id")
    edition = await edition_of(app, strategy_id, await current_number(app, strategy_id))
    stored = await strategies.get(app.store, strategy_id)
    return odds_message(edition, stored.message, await app.store.catalog.read(partial(_stock_of, edition)))


async def update_blacklist(
    app: App, call: Call, request: pb.UpdateBlacklistRequest
) -> pb.UpdateBlacklistResponse:
    added, removed = await app.store.catalog.write(update_blacklists, update_of(Fields(request)))
    return pb.UpdateBlacklistResponse(added_count=added, removed_count=removed)


async def batch_roll(app: App, call: Call, request: pb.BatchRollRequest) -> pb.BatchRollResponse:
    check_size(request)
    outcomes = await run_batch(request, roll_of, partial(roll_all, app))
    return pb.BatchRollResponse(results=map(result_message, outcomes))


def _stock_of(edition: Edition, view: View) -> dict[str, Stock]:
    view.load(stock, edition.stock_keys)
    return {
        award_id: view.one(stock, (strategy_id, award_id)) for strategy_id, award_id in edition.stock_keys
    }

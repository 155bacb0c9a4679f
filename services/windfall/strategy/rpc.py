import asyncio
from functools import partial

from windfall.allowances.budgets import take_terms
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Call, Fields, Page, result_of, run_batch
from windfall.runtime import App
from windfall.store.catalog import Put
from windfall.strategy import odds, reveal
from windfall.strategy.blacklist import update_blacklists
from windfall.strategy.designs import design_of
from windfall.strategy.domain.design import draw_up
from windfall.strategy.editions import current_number, edition_of, find_version
from windfall.strategy.messages import normalise, roll_response, version_message
from windfall.strategy.put import Proposal, copy_awards, keep_pity_ids, put_strategies
from windfall.strategy.requests import check_size, roll_of, state_of, update_of, version_of
from windfall.strategy.roll import roll_all
from windfall.strategy.tables import VersionRow, reveals, slices, strategies, versions
from windfall.values import MAX_INT64
from windfall.wire import hide_private_terms


async def put_strategy(app: App, call: Call, request: pb.PutStrategyRequest) -> pb.PutStrategyResponse:
    given = Fields(request)
    await keep_pity_ids(app, given.nested("strategy"))
    design = design_of(given.nested("strategy"), app.settings.timezone.key)
    plan = draw_up(design)
    normalise(request.strategy, plan, app.settings.timezone.key)
    put = Put(request.strategy, given.optional_id("etag"), request.validate_only)
    awards = await copy_awards(app, plan, missing_ok=request.validate_only)
    proposal = Proposal(put, plan, design.supplies, awards)
    stored, version = await app.store.catalog.write(put_strategies, proposal)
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
    given = Fields(request)
    version, campaign = await current_number(app, given.id("strategy_id")), given.optional_id("campaign")
    budgets = [(campaign, unit) for unit in app.settings.units if campaign]
    return pb.GetCurrentVersionResponse(
        version=version, budgeted=any(await app.store.catalog.get_all(slices, budgets))
    )


async def get_odds(app: App, call: Call, request: pb.GetOddsRequest) -> pb.GetOddsResponse:
    given = Fields(request)
    strategy_id, state = given.id("strategy_id"), state_of(given)
    number = given.number("version", 0, MAX_INT64) or await current_number(app, strategy_id)
    edition = await edition_of(app, strategy_id, number)
    stored = await strategies.get(app.store, strategy_id)
    stocks = await app.store.catalog.read(partial(odds.stock_of, edition))
    response = odds.odds_message(edition, stored.message, stocks, state, app.clock())
    if request.observe:
        counted = await app.peers.activity.count_draws(strategy_id=strategy_id, version=number)
        odds.observe(response, list(counted.counts))
    return response


async def list_versions(app: App, call: Call, request: pb.ListVersionsRequest) -> pb.ListVersionsResponse:
    strategy_id, page = Fields(request).id("strategy_id"), Page(request)
    await current_number(app, strategy_id)
    rows, token = await page.fetch(
        app.store.catalog,
        versions,
        versions.c.strategy_id == strategy_id,
        order=["version"],
        newest_first=True,
    )
    shown = await asyncio.gather(*(_show(app, row) for row in rows))
    return pb.ListVersionsResponse(versions=shown, next_page_token=token)


async def get_version(app: App, call: Call, request: pb.GetVersionRequest) -> pb.GetVersionResponse:
    key = version_of(Fields(request))
    row, edition = await find_version(app, *key), await edition_of(app, *key)
    version = await _show(app, row)
    version.MergeFrom(pb.Version(plan=row.plan, awards=edition.awards.values()))
    for award in version.awards if call.user_id else ():
        hide_private_terms(award)
    return pb.GetVersionResponse(version=version)


async def retire_version(app: App, call: Call, request: pb.RetireVersionRequest) -> pb.RetireVersionResponse:
    current, changed = await app.store.catalog.write(reveal.retire, version_of(Fields(request)))
    return pb.RetireVersionResponse(current_version=current, changed=changed)


async def reveal_seed(app: App, call: Call, request: pb.RevealSeedRequest) -> pb.RevealSeedResponse:
    key = version_of(Fields(request))
    revealed = await reveal.reveal_seed(app, *key)
    return pb.RevealSeedResponse(version=version_message(await find_version(app, *key), revealed))


async def update_blacklist(
    app: App, call: Call, request: pb.UpdateBlacklistRequest
) -> pb.UpdateBlacklistResponse:
    added, removed = await app.store.catalog.write(update_blacklists, update_of(Fields(request)))
    return pb.UpdateBlacklistResponse(added_count=added, removed_count=removed)


async def batch_roll(app: App, call: Call, request: pb.BatchRollRequest) -> pb.BatchRollResponse:
    check_size(request)
    outcomes = await run_batch(request, roll_of, partial(roll_all, app))
    results = [result_of(pb.BatchRollResponse.Result, roll_response, each) for each in outcomes]
    return pb.BatchRollResponse(results=results)


async def adjust_budget(app: App, call: Call, request: pb.AdjustBudgetRequest) -> pb.AdjustBudgetResponse:
    return pb.AdjustBudgetResponse(report=await take_terms(app.store.catalog, slices, Fields(request)))


async def _show(app: App, row: VersionRow) -> pb.Version:
    return version_message(row, await app.store.catalog.get(reveals, versions.key_of(row)))

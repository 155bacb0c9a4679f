"""The RPCs that put, get and list strategies, and update and read their blacklists."""

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.rpc.definitions import page_of_definitions, parse_put
from windfall.runtime import App
from windfall.strategy.admin.blacklist import find_blacklist_rows, parse_blacklist_update, update_blacklists
from windfall.strategy.admin.messages import normalise_strategy, parse_strategy
from windfall.strategy.admin.put_strategy import (
    PutStrategyCommand,
    fetch_awards,
    inherit_pity_ids,
    put_strategies,
)
from windfall.strategy.domain.planning import build_plan
from windfall.strategy.tables import strategies
from windfall.strategy.versions.load import current_version_number


async def put_strategy(app: App, call: Call, request: pb.PutStrategyRequest) -> pb.PutStrategyResponse:
    fields = Fields(request)
    await inherit_pity_ids(app, fields.nested("strategy"))
    spec = parse_strategy(fields.nested("strategy"), app.settings.timezone.key)
    plan = build_plan(spec)
    normalise_strategy(request.strategy, plan, app.settings.timezone.key)
    put = parse_put(call, fields, request.strategy)
    awards = await fetch_awards(app, plan, missing_ok=request.validate_only)
    command = PutStrategyCommand(put, plan, spec.supplies, awards, spec.stock_ids)
    stored, version = await app.store.catalog.write(put_strategies, command)
    return pb.PutStrategyResponse(
        strategy=stored.message, etag=stored.etag, change=stored.change, version=version
    )


async def get_strategy(app: App, call: Call, request: pb.GetStrategyRequest) -> pb.GetStrategyResponse:
    strategy_id = Fields(request).id("strategy_id")
    stored = await strategies.get(app.store, strategy_id)
    version = await current_version_number(app, strategy_id)
    return pb.GetStrategyResponse(strategy=stored.message, etag=stored.etag, version=version)


async def list_strategies(
    app: App, call: Call, request: pb.ListStrategiesRequest
) -> pb.ListStrategiesResponse:
    listed, token = await page_of_definitions(app.store, strategies, request)
    return pb.ListStrategiesResponse(strategies=listed, next_page_token=token)


async def update_blacklist(
    app: App, call: Call, request: pb.UpdateBlacklistRequest
) -> pb.UpdateBlacklistResponse:
    result = await app.store.catalog.write(update_blacklists, parse_blacklist_update(call, Fields(request)))
    return pb.UpdateBlacklistResponse(added_count=result.added, removed_count=result.removed)


async def list_blacklist_entries(
    app: App, call: Call, request: pb.ListBlacklistEntriesRequest
) -> pb.ListBlacklistEntriesResponse:
    fields = Fields(request)
    if strategy_id := fields.optional_id("strategy_id"):
        await current_version_number(app, strategy_id)  # or a mistyped id would give an empty list
    user_id = fields.optional_id("user_id") if strategy_id else fields.id("user_id")
    rows, token = await find_blacklist_rows(app, strategy_id, user_id, Page(request))
    entries = [
        pb.BlacklistEntry(
            strategy_id=row.strategy_id, user_id=row.user_id, create_time=timestamp(row.created_at)
        )
        for row in rows
    ]
    return pb.ListBlacklistEntriesResponse(entries=entries, next_page_token=token)

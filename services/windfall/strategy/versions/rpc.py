"""The RPCs that read versions, retire them and reveal their seeds."""

import asyncio

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.strategy.tables import VersionRow, allowances, reveals, versions
from windfall.strategy.versions.load import current_version_number, get_version_row, load_version
from windfall.strategy.versions.messages import parse_version_key, version_message
from windfall.strategy.versions.publish import retire_versions
from windfall.strategy.versions.reveal import drain_and_reveal
from windfall.wire import hide_private_terms


async def get_current_version(
    app: App, call: Call, request: pb.GetCurrentVersionRequest
) -> pb.GetCurrentVersionResponse:
    fields = Fields(request)
    number = await current_version_number(app, fields.id("strategy_id"))
    campaign = fields.optional_id("campaign")
    budgets = [(campaign, unit) for unit in app.settings.units if campaign]
    budgeted = any(await app.store.catalog.get_all(allowances, budgets))
    return pb.GetCurrentVersionResponse(version=number, budgeted=budgeted)


async def list_versions(app: App, call: Call, request: pb.ListVersionsRequest) -> pb.ListVersionsResponse:
    strategy_id, page = Fields(request).id("strategy_id"), Page(request)
    await current_version_number(app, strategy_id)  # refuses an unknown strategy
    rows, token = await page.fetch(
        app.store.catalog,
        versions,
        versions.c.strategy_id == strategy_id,
        order=["version"],
        newest_first=True,
    )
    messages = await asyncio.gather(*(_message_with_reveal(app, row) for row in rows))
    return pb.ListVersionsResponse(versions=messages, next_page_token=token)


async def get_version(app: App, call: Call, request: pb.GetVersionRequest) -> pb.GetVersionResponse:
    key = parse_version_key(Fields(request))
    row, published = await get_version_row(app, *key), await load_version(app, *key)
    version = await _message_with_reveal(app, row)
    version.MergeFrom(pb.Version(plan=row.plan, awards=published.awards.values()))
    for award in version.awards if call.user_id else ():
        hide_private_terms(award)
    return pb.GetVersionResponse(version=version)


async def retire_version(app: App, call: Call, request: pb.RetireVersionRequest) -> pb.RetireVersionResponse:
    result = await app.store.catalog.write(retire_versions, parse_version_key(Fields(request)))
    return pb.RetireVersionResponse(current_version=result.current_version, changed=result.is_new)


async def reveal_seed(app: App, call: Call, request: pb.RevealSeedRequest) -> pb.RevealSeedResponse:
    key = parse_version_key(Fields(request))
    reveal = await drain_and_reveal(app, *key)
    return pb.RevealSeedResponse(version=version_message(await get_version_row(app, *key), reveal))


async def _message_with_reveal(app: App, row: VersionRow) -> pb.Version:
    return version_message(row, await app.store.catalog.get(reveals, versions.key_of(row)))

"""The RPCs that read versions, retire them and reveal their seeds."""

from windfall.allowances.budgets import catch_up_with_budgets
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App
from windfall.store import View
from windfall.strategy.tables import (
    VersionRow,
    allowances,
    award_copies,
    blacklist,
    current_versions,
    versions,
)
from windfall.strategy.versions.load import current_version_number, get_version_row, load_version
from windfall.strategy.versions.messages import parse_version_key, read_version_messages
from windfall.strategy.versions.publish import retire_versions
from windfall.strategy.versions.reveal import drain_and_reveal
from windfall.strategy.versions.visibility import visible_versions
from windfall.values import MAX_BATCH
from windfall.values.sizes import KIB
from windfall.wire import hide_private_terms

# The activity service rolls while it holds locks, so it gets only the versions that are quick to roll.
MAX_SHARED_PLAN_BYTES, MAX_SHARED_ROLL_BYTES = 64 * KIB, 4 * KIB


async def get_current_version(
    app: App, call: Call, request: pb.GetCurrentVersionRequest
) -> pb.GetCurrentVersionResponse:
    fields = Fields(request)
    strategy_id, campaign = fields.id("strategy_id"), fields.optional_id("campaign")
    users = [(strategy_id, user_id) for user_id in fields.ids("user_ids", max_items=MAX_BATCH)]
    budgets = [(campaign, unit) for unit in app.settings.units if campaign]

    def read(view: View) -> pb.GetCurrentVersionResponse:
        with view.in_one_statement():
            view.load(current_versions, [(strategy_id,)])
            view.load(allowances, budgets)
            view.load(blacklist, users)
        if (current := view.get(current_versions, (strategy_id,))) is None:
            raise NotFound(kind="strategy", id=strategy_id)
        return pb.GetCurrentVersionResponse(
            version=current.version,
            budgeted=any(view.get(allowances, key) for key in budgets),
            blacklisted=[view.get(blacklist, key) is not None for key in users],
        )

    if campaign:
        await catch_up_with_budgets(app, app.store.catalog, allowances)
    current = await app.store.catalog.read(read)
    if campaign and not current.budgeted:
        current.budgeted = await _has_budget_in_own_unit(app, campaign, strategy_id, current.version)
    return current


async def _has_budget_in_own_unit(app: App, campaign: str, strategy_id: str, number: int) -> bool:
    """Only a version that pays in a unit which a campaign has declared needs this read."""
    units = (await load_version(app, strategy_id, number)).paid_units.difference(app.settings.units)
    return bool(units) and any(
        await app.store.catalog.get_all(allowances, [(campaign, unit) for unit in units])
    )


async def list_versions(app: App, call: Call, request: pb.ListVersionsRequest) -> pb.ListVersionsResponse:
    strategy_id, page = Fields(request).id("strategy_id"), Page(request)
    where = [versions.c.strategy_id == strategy_id]
    if (visible := await visible_versions(app, call, strategy_id)) is not None:
        if not visible:
            raise NotFound(kind="strategy", id=strategy_id)
        where.append(versions.c.version.in_(sorted(visible)))
    await current_version_number(app, strategy_id)  # refuses an unknown strategy
    rows, token = await page.fetch(app.store.catalog, versions, *where, order=["version"], newest_first=True)
    return pb.ListVersionsResponse(versions=await _messages(app, rows), next_page_token=token)


async def get_version(app: App, call: Call, request: pb.GetVersionRequest) -> pb.GetVersionResponse:
    strategy_id, number = key = parse_version_key(Fields(request))
    visible = await visible_versions(app, call, strategy_id)
    if visible is not None and number not in visible:
        raise NotFound(kind="strategy version", id=f"{strategy_id}@{number}")
    row, published = await get_version_row(app, *key), await load_version(app, *key)
    [version] = await _messages(app, [row])
    version.MergeFrom(pb.Version(plan=row.plan, awards=published.awards.values()))
    for award in version.awards if call.user_id else ():
        hide_private_terms(award)
    return pb.GetVersionResponse(version=version)


async def get_version_award(
    app: App, call: Call, request: pb.GetVersionAwardRequest
) -> pb.GetVersionAwardResponse:
    fields = Fields(request)
    copy = await app.store.catalog.get(award_copies, (*parse_version_key(fields), fields.id("award_id")))
    if copy is None:
        raise NotFound(kind="award", id=request.award_id)
    return pb.GetVersionAwardResponse(award=Award.FromString(copy.body))


async def get_version_with_seed(
    app: App, call: Call, request: pb.GetVersionWithSeedRequest
) -> pb.GetVersionWithSeedResponse:
    key = parse_version_key(Fields(request))
    row, published = await get_version_row(app, *key), await load_version(app, *key)
    if (
        len(row.plan) > MAX_SHARED_PLAN_BYTES
        or published.max_roll_bytes > MAX_SHARED_ROLL_BYTES
        or published.large_terms_bytes
    ):
        return pb.GetVersionWithSeedResponse()
    [version] = await _messages(app, [row])
    awards = [published.compact_awards[award_id] for award_id in published.awards]
    version.MergeFrom(pb.Version(seed=row.seed.hex(), plan=row.plan, awards=awards))
    return pb.GetVersionWithSeedResponse(version=version)


async def retire_version(app: App, call: Call, request: pb.RetireVersionRequest) -> pb.RetireVersionResponse:
    fields = Fields(request)
    result = await app.store.catalog.write(
        retire_versions, (parse_version_key(fields), call.operator(fields))
    )
    return pb.RetireVersionResponse(current_version=result.current_version, changed=result.is_new)


async def reveal_seed(app: App, call: Call, request: pb.RevealSeedRequest) -> pb.RevealSeedResponse:
    key = parse_version_key(Fields(request))
    await drain_and_reveal(app, *key, call.operator(Fields(request)))
    [version] = await _messages(app, [await get_version_row(app, *key)])
    return pb.RevealSeedResponse(version=version)


async def _messages(app: App, rows: list[VersionRow]) -> list[pb.Version]:
    return await app.store.catalog.read(lambda view: read_version_messages(view, rows))

"""A budget's pool: storing its total, and handing out allowances to its holders."""

from typing import NamedTuple

from windfall.allowances import (
    Allowance,
    AllowancePool,
    AllowanceUpdate,
    Pool,
    publish_total,
    resume_publications,
)
from windfall.allowances.budgets import STRATEGY_HOLDER, rebate_holder
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED, CHANGE_UPDATED, Change
from windfall.api.credit.v1.credit_pb2 import Budget, SliceTerms
from windfall.credit.tables import budgets
from windfall.errors import EtagMismatch, NotFound, Outcome
from windfall.runtime import App
from windfall.store import Key, Operator, Tx, log_action, metric_label
from windfall.store.history import Version, Versioned, mark_answered, record_version

_KIND = "budget"
_NO_BUDGET = "none"  # in place of an etag, because a campaign can pay before it has a budget


class PutBudgetCommand(NamedTuple):
    key: Key  # the campaign and the unit
    total: int
    etag: str
    validate_only: bool
    operator: Operator


@metric_label("put_all")
def put_budgets(tx: Tx, commands: list[PutBudgetCommand]) -> list[Outcome[Change.ValueType]]:
    tx.lock(budgets.table, [command.key for command in commands])
    return tx.each(commands, _put_budget)


def _put_budget(tx: Tx, command: PutBudgetCommand) -> Change.ValueType:
    before = tx.get(budgets.table, command.key)
    if before and before.total == command.total:  # checked before the etag, so that a retry succeeds
        return CHANGE_UNCHANGED
    if command.etag and command.etag != (before and etag_of(before.total)):
        raise EtagMismatch(kind=_kind_in_errors(command.key), id=command.key[0])
    if not command.validate_only:
        budgets.set_total(tx, command.key, command.total)
        replaced = etag_of(before.total) if before else _NO_BUDGET
        record_version(tx, _version_of(tx.one(budgets.table, command.key)), replaced=replaced)
        campaign, unit = command.key
        old, new = {"total": before.total} if before else {}, {"total": command.total}
        log_action(tx, command.operator, "put budget", unit, campaign=campaign, before=old, after=new)
    return CHANGE_UPDATED if before else CHANGE_CREATED


async def publish_budget(app: App, command: PutBudgetCommand, change: Change.ValueType) -> None:
    try:
        await publish_total(app.singleton(budget_pool), command.key)
    finally:
        if change != CHANGE_UNCHANGED:
            campaign, unit = command.key
            await mark_answered(app.store.catalog, (_KIND, campaign, unit), etag_of(command.total))


async def resume_budgets(app: App) -> bool:
    """The recovery worker for totals that have not reached every holder."""
    return await resume_publications(app, app.singleton(budget_pool))


def _version_of(pool: Pool) -> Version:
    body = Budget(campaign=pool.owner, unit=pool.unit, total=pool.total).SerializeToString()
    return Version((_KIND, pool.owner, pool.unit), etag_of(pool.total), body)


budget_versions = Versioned(_KIND, budgets.table, _version_of)


def etag_of(total: int) -> str:
    return f"{total:x}"


async def find_budget(app: App, key: Key) -> Pool:
    pool = await app.store.catalog.get(budgets.table, key)
    if pool is None:
        raise NotFound(kind=_kind_in_errors(key), id=key[0])
    return pool


def budget_pool(app: App) -> AllowancePool:
    # Every service has the same number of user databases, so ours can stand for the rebate service's.
    databases = {rebate_holder(shard): number for number, shard in enumerate(app.store.shards)}

    async def update_holder(holder: str, update: AllowanceUpdate) -> Allowance:
        message = update_message(update)
        if holder == STRATEGY_HOLDER:
            report = (await app.peers.strategy.adjust_budget(terms=message)).report
        else:
            report = (await app.peers.rebate.adjust_budget(terms=message, database=databases[holder])).report
        return Allowance(update.owner, update.unit, returned=report.returned, spent=report.spent)

    return AllowancePool(budgets, app.store.catalog, [STRATEGY_HOLDER, *databases], update_holder)


def update_message(update: AllowanceUpdate) -> SliceTerms:
    fields = update._asdict()
    return SliceTerms(campaign=fields.pop("owner"), **fields)


def _kind_in_errors(key: Key) -> str:
    return f"budget of {key[1]} for campaign"

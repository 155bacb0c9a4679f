"""Campaigns' budgets. Those who decide payments spend from slices, so a payment never waits on the pool."""

from typing import NamedTuple

from windfall.allowances import Allowance, AllowancePool, AllowanceUpdate
from windfall.allowances.budgets import STRATEGY_HOLDER, rebate_holder
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_CREATED, CHANGE_UNCHANGED, CHANGE_UPDATED, Change
from windfall.api.credit.v1.credit_pb2 import SliceTerms
from windfall.concurrency import shielded
from windfall.credit.tables import budgets
from windfall.errors import EtagMismatch, NotFound, Outcome
from windfall.runtime import App
from windfall.store import Key, Tx


class PutBudget(NamedTuple):
    key: Key
    total: int
    etag: str
    validate_only: bool


async def put_budget(app: App, put: PutBudget) -> Change.ValueType:
    change = await app.store.catalog.write(_put_all, put)
    if not put.validate_only:
        await shielded(app.singleton(treasury).publish(put.key))
    return change


def etag_of(total: int) -> str:
    return f"{total:x}"


async def total_of(app: App, key: Key) -> int:
    pool = await app.store.catalog.get(budgets.table, key)
    if pool is None:
        raise NotFound(kind=_kind(key), id=key[0])
    return pool.total


def treasury(app: App) -> AllowancePool:
    # Every service has the same number of user databases.
    databases = {rebate_holder(shard): number for number, shard in enumerate(app.store.shards)}

    async def tell(holder: str, terms: AllowanceUpdate) -> Allowance:
        fields = terms._asdict()
        message = SliceTerms(campaign=fields.pop("owner"), **fields)
        if holder == STRATEGY_HOLDER:
            report = (await app.peers.strategy.adjust_budget(terms=message)).report
        else:
            report = (await app.peers.rebate.adjust_budget(terms=message, database=databases[holder])).report
        return Allowance(terms.owner, terms.unit, returned=report.returned, spent=report.spent)

    return AllowancePool(budgets, app.store.catalog, [STRATEGY_HOLDER, *databases], tell)


def _put_all(tx: Tx, puts: list[PutBudget]) -> list[Outcome[Change.ValueType]]:
    tx.lock(budgets.table, [put.key for put in puts])
    return tx.each(puts, _put)


def _put(tx: Tx, put: PutBudget) -> Change.ValueType:
    before = tx.get(budgets.table, put.key)
    if before and before.total == put.total:  # before the etag, so that a retry succeeds
        return CHANGE_UNCHANGED
    if put.etag and put.etag != (before and etag_of(before.total)):
        raise EtagMismatch(kind=_kind(put.key), id=put.key[0])
    if not put.validate_only:
        budgets.set_total(tx, put.key, put.total)
    return CHANGE_UPDATED if before else CHANGE_CREATED


def _kind(key: Key) -> str:
    return f"budget of {key[1]} for campaign"

"""Campaigns' budgets. Those who decide payments spend from slices, so a payment never waits on the pool."""

from windfall.api.catalog.v1 import catalog_pb2
from windfall.api.credit.v1.credit_pb2 import SliceTerms
from windfall.batching import outlive
from windfall.budgets import STRATEGY_HOLDER, rebate_holder
from windfall.credit.tables import budgets
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.slices import Slice, Terms, Treasury
from windfall.store import Key, Tx


async def put_budget(app: App, key: Key, total: int, *, validate_only: bool) -> catalog_pb2.Change.ValueType:
    before = await app.store.catalog.get(budgets.table, key)
    if not validate_only:
        await app.store.catalog.write(_set, (key, total))
        await outlive(app.own(treasury).publish(key))
    if before is None:
        return catalog_pb2.CHANGE_CREATED
    return catalog_pb2.CHANGE_UNCHANGED if before.total == total else catalog_pb2.CHANGE_UPDATED


async def total_of(app: App, key: Key) -> int:
    pool = await app.store.catalog.get(budgets.table, key)
    if pool is None:
        raise NotFound(kind=f"budget of {key[1]} for campaign", id=key[0])
    return pool.total


def treasury(app: App) -> Treasury:
    # Every service has the same number of user databases.
    databases = {rebate_holder(shard): number for number, shard in enumerate(app.store.shards)}

    async def tell(holder: str, terms: Terms) -> Slice:
        fields = terms._asdict()
        message = SliceTerms(campaign=fields.pop("owner"), **fields)
        if holder == STRATEGY_HOLDER:
            report = (await app.peers.strategy.adjust_budget(terms=message)).report
        else:
            report = (await app.peers.rebate.adjust_budget(terms=message, database=databases[holder])).report
        return Slice(terms.owner, terms.unit, returned=report.returned, spent=report.spent)

    return Treasury(budgets, app.store.catalog, [STRATEGY_HOLDER, *databases], tell)


def _set(tx: Tx, totals: list[tuple[Key, int]]) -> list[None]:
    tx.lock(budgets.table, [key for key, _ in totals])
    for key, total in totals:
        budgets.set_total(tx, key, total)
    return [None] * len(totals)

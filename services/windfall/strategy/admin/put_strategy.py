"""Storing a strategy and its stock, and publishing a version if draws would come out differently."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED, CHANGE_UPDATED
from windfall.api.strategy.v1.strategy_pb2 import Strategy
from windfall.errors import InvalidArgument, NotFound, Outcome
from windfall.raffle.domain.release import Supply
from windfall.raffle.domain.versions import Plan
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.runtime.awards import fetch_award
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.strategy.domain.planning.specs import MAX_PITY
from windfall.strategy.tables import StockRow, blacklist, stock, stocks, strategies
from windfall.strategy.versions.publish import log_version, publish_version
from windfall.values.sizes import MIB

MAX_CONCURRENT_FETCHES = 50
MAX_AWARDS_BYTES = 32 * MIB  # a version is cached, and sent, with all its awards


class PutStrategyCommand(NamedTuple):
    put: PutDefinitionCommand[Strategy]
    plan: Plan
    supplies: Mapping[str, Supply | None]
    awards: Mapping[str, Award]
    stock_ids: Mapping[str, str]


class PutStrategyResult(NamedTuple):
    stored: StoredDefinition[Strategy]
    version: int


async def inherit_pity_ids(app: App, fields: Fields) -> None:
    """Give a pity with no id that of the stored pity it shares an award with, so users keep their counts."""
    pities = [each.message for each in fields.each("pity", max_items=MAX_PITY)]
    if row := await app.store.catalog.get(strategies.table, (fields.id("id"),)):
        for before in strategies.read(row).message.pity:
            matches = [each for each in pities if not each.id and set(each.award_ids) & set(before.award_ids)]
            if matches and all(each.id != before.id for each in pities):
                matches[0].id = before.id


async def fetch_awards(app: App, plan: Plan, *, missing_ok: bool) -> dict[str, Award]:
    semaphore = asyncio.Semaphore(MAX_CONCURRENT_FETCHES)
    awards: dict[str, Award] = {}
    total_bytes = 0

    async def fetch(award_id: str) -> None:
        nonlocal total_bytes
        async with semaphore:
            if total_bytes > MAX_AWARDS_BYTES:
                return
            if award := await fetch_award(app, award_id, missing_ok=missing_ok):
                awards[award_id] = award
                total_bytes += award.ByteSize()

    # An award whose wins a rule only counts must exist too, or a slip would silently weaken the limit.
    await asyncio.gather(*map(fetch, sorted({*plan.award_ids, *plan.counted_wins})))
    if total_bytes > MAX_AWARDS_BYTES:
        problem = f"name awards that take more than {MAX_AWARDS_BYTES // MIB} MiB together"
        raise InvalidArgument(field="strategy.prizes", problem=problem)
    return {id: awards[id] for id in plan.award_ids if id in awards}


def put_strategies(tx: Tx, commands: list[PutStrategyCommand]) -> list[Outcome[PutStrategyResult]]:
    tx.lock(strategies.table, ((each.put.message.id,) for each in commands))
    tx.lock(stock, ((each.put.message.id, award_id) for each in commands for award_id in each.supplies))
    return tx.each(commands, _put_strategy)


def _put_strategy(tx: Tx, command: PutStrategyCommand) -> PutStrategyResult:
    put, plan, supplies, awards, stock_ids = command
    strategy_id = put.message.id
    with tx.dry_run(discard=put.validate_only):
        stored = strategies.put(tx, put)
        if plan.blacklist_prize is None and tx.select(
            blacklist, blacklist.c.strategy_id == strategy_id, limit=1
        ):
            problem = "is required, or a fallback, while users are blacklisted"
            raise InvalidArgument(field="strategy.blacklist_award_id", problem=problem)
        for award_id, supply in supplies.items():
            _set_stock(tx, (strategy_id, award_id), supply, stock_ids.get(award_id, ""))
        for stock_id in () if put.validate_only else stock_ids.values():
            if tx.get(stocks.table, (stock_id,)) is None:
                raise NotFound(kind="stock", id=stock_id)
        version, is_new = publish_version(tx, strategy_id, plan, awards)
        if is_new and not put.validate_only:
            log_version(tx, put.operator, "publish version", strategy_id, version)
    if is_new and stored.change == CHANGE_UNCHANGED:  # only an award has changed
        stored = stored._replace(change=CHANGE_UPDATED)
    return PutStrategyResult(stored, version)


def _set_stock(tx: Tx, key: tuple[str, str], supply: Supply | None, stock_id: str) -> None:
    before = tx.get(stock, key) or StockRow(*key, total=None)
    # Code that knows no shared stock then finds the prize sold out, and not unlimited.
    after = before.with_supply(Supply(before.taken) if stock_id else supply)._replace(stock_id=stock_id)
    if after != before:
        tx.put(stock, after)

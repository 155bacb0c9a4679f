"""PutStock: check a definition, and store it with the row that counts what is taken."""

from typing import NamedTuple

from windfall.api.strategy.v1.strategy_pb2 import Stock
from windfall.errors import Outcome
from windfall.raffle.domain.release import Supply
from windfall.raffle.releases import read_pace
from windfall.rpc import Fields
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.strategy.domain.planning.specs import MAX_STOCK
from windfall.strategy.tables import StockRow, shared_key, stock, stocks


class PutStockCommand(NamedTuple):
    put: PutDefinitionCommand[Stock]
    supply: Supply


def normalise_stock(fields: Fields, default_zone: str) -> Supply:
    fields.check_definition()
    total = fields.number("total", 0, MAX_STOCK)
    return Supply(total, read_pace(fields, total, default_zone))


def put_stocks(tx: Tx, commands: list[PutStockCommand]) -> list[Outcome[StoredDefinition[Stock]]]:
    tx.lock(stocks.table, ((each.put.message.id,) for each in commands))
    tx.lock(stock, (shared_key(each.put.message.id) for each in commands))
    return tx.each(commands, _put_stock)


def _put_stock(tx: Tx, command: PutStockCommand) -> StoredDefinition[Stock]:
    put, supply = command
    stored, before = stocks.put(tx, put), tx.get(stock, shared_key(put.message.id))
    with tx.dry_run(discard=put.validate_only):
        row = before or StockRow("", put.message.id, total=None)
        (tx.put if before else tx.add)(stock, row.with_supply(supply))
    return stored

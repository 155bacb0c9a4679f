"""PutItem: check a definition, fill in its defaults, and store it with its stock and a copy of its award."""

from collections.abc import Collection
from typing import NamedTuple

from windfall.activity.domain.items import ItemAward
from windfall.activity.domain.stock import SkuStock, item_key
from windfall.activity.shop.catalog import LIMIT_FIELDS
from windfall.activity.sku_orders.prices import parse_prices
from windfall.activity.tables import item_awards, items, stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import Outcome
from windfall.raffle.domain.release import Release
from windfall.raffle.releases import RELEASE_JSON, read_pace
from windfall.rpc import Fields
from windfall.rpc.segments import read_audience
from windfall.store import Tx
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.values import MAX_AMOUNT
from windfall.values.prices import MAX_PRICES
from windfall.values.win_ids import MAX_QUANTITY

MAX_LIMIT = 1_000_000
_STATES = {state: state or pb.ITEM_STATE_OPEN for state in pb.ItemState.values()}


class PutItemCommand(NamedTuple):
    put: PutDefinitionCommand[pb.Item]
    release: Release | None
    award: bytes | None  # None in a dry run whose award is yet to be put


def normalise_item(fields: Fields, units: Collection[str], default_zone: str) -> Release | None:
    """Returns the pace of its stock."""
    item: pb.Item = fields.message
    fields.short_id("id")
    fields.check_definition()
    fields.id("award_id")
    parse_prices(fields.each("prices", min_items=1, max_items=MAX_PRICES), units, MAX_AMOUNT // MAX_QUANTITY)
    item.state = fields.choice("state", _STATES)
    item.timezone = fields.zone("timezone", default_zone)
    fields.window()
    for name in LIMIT_FIELDS.values():
        fields.number(name, int(fields.has(name)), MAX_LIMIT)
    fields.number("stock", 0, MAX_AMOUNT)
    read_audience(fields)
    if fields.optional_id("stock_id") and (fields.has("stock") or fields.has("release")):
        raise fields.invalid("stock_id", "takes the place of the item's own stock and release")
    return read_pace(fields, item.stock if fields.has("stock") else None, item.timezone)


def put_items(tx: Tx, commands: list[PutItemCommand]) -> list[Outcome[StoredDefinition[pb.Item]]]:
    tx.lock(items.table, [(each.put.message.id,) for each in commands])
    tx.lock(stock, [(item_key(each.put.message.id),) for each in commands])
    return tx.each(commands, _put_item)


def _put_item(tx: Tx, command: PutItemCommand) -> StoredDefinition[pb.Item]:
    put, release, award = command
    item, key = put.message, item_key(put.message.id)
    stored = items.put(tx, put)
    with tx.dry_run(discard=put.validate_only):
        before = tx.get(stock, (key,)) or SkuStock(key, activity_id="")
        pace = RELEASE_JSON.dump_json(release).decode() if release else None
        tx.put(stock, before.with_total(item.stock if item.HasField("stock") else None)._replace(pace=pace))
        if award is not None and tx.get(item_awards, (item.id,)) != (item.id, award):
            tx.put(item_awards, ItemAward(item.id, award))
            stored = items.with_new_awards(tx, put, stored, [item.award_id])
    return stored

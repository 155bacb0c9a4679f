"""PutActivity: check a definition, fill in its defaults, and store it with its SKUs' stock."""

from collections.abc import Collection

from windfall.activity.domain.stock import SkuStock
from windfall.activity.draws.cap import cap_key, cap_pool
from windfall.activity.sku_orders.prices import parse_prices
from windfall.activity.tables import activities, draw_caps, stock
from windfall.allowances import publish_total
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UPDATED
from windfall.errors import InvalidArgument, Outcome, OwnedByAnotherCampaign
from windfall.rpc import Fields
from windfall.rpc.segments import MAX_SEGMENTS, read_audience
from windfall.runtime import App
from windfall.settings import Settings
from windfall.store import Tx, metric_label
from windfall.store.catalog import PutDefinitionCommand, StoredDefinition
from windfall.store.history import mark_answered
from windfall.values import MAX_AMOUNT
from windfall.values.prices import MAX_PRICES

MAX_SKUS = 100
MAX_CHANNELS = 20
MAX_DRAWS_PER_SKU = 1_000_000

_STATES = {state: state or pb.ACTIVITY_STATE_OPEN for state in pb.ActivityState.values()}


def normalise_activity(fields: Fields, settings: Settings, units: Collection[str]) -> pb.Activity:
    activity: pb.Activity = fields.message
    fields.check_definition()
    fields.id("strategy_id")
    activity.state = fields.choice("state", _STATES)
    activity.timezone = fields.zone("timezone", settings.timezone.key)
    fields.window()
    fields.number("daily_limit", int(fields.has("daily_limit")), MAX_DRAWS_PER_SKU)
    fields.number("free_per_day", 0, MAX_DRAWS_PER_SKU)
    fields.number("draw_cap", 0, MAX_AMOUNT)
    activity.channels[:] = sorted(set(fields.ids("channels", max_items=MAX_CHANNELS)))
    read_audience(fields)
    _check_segment_odds(fields)

    seen = set()
    for sku in fields.each("skus", max_items=MAX_SKUS):
        if sku.id("id") in seen:
            raise sku.invalid("id", "is the id of an earlier SKU")
        seen.add(sku.message.id)
        _normalise_sku(sku, units)
    return activity


def _check_segment_odds(fields: Fields) -> None:
    seen = set()
    for odds in fields.each("segment_odds", max_items=MAX_SEGMENTS):
        odds.id("strategy_id")
        if odds.id("segment") in seen:
            raise odds.invalid("segment", "already has its odds")
        seen.add(odds.message.segment)


def _normalise_sku(fields: Fields, units: Collection[str]) -> None:
    sku: pb.Sku = fields.message
    fields.check_display_fields()
    read_audience(fields)
    draws = fields.number("draws", 1, MAX_DRAWS_PER_SKU)
    for cap in ("per_day", "per_month"):
        if not sku.today_only:
            setattr(sku, cap, fields.number(cap, 0, MAX_DRAWS_PER_SKU) if fields.has(cap) else draws)
        elif fields.has(cap):
            raise fields.invalid(cap, "means nothing for draws that last for today only")
    fields.number("purchase_limit", int(fields.has("purchase_limit")), MAX_DRAWS_PER_SKU)
    fields.number("stock", 0, MAX_AMOUNT)
    unit = fields.unit(units)
    sku.unit = unit if fields.number("price", 0, MAX_AMOUNT) else ""
    if sku.extra_prices and not sku.price:
        raise fields.invalid("extra_prices", "needs a price to add to")
    parse_prices(fields.each("extra_prices", max_items=MAX_PRICES - 1), units, MAX_AMOUNT, taken=[unit])


@metric_label("put")
def put_activities(
    tx: Tx, commands: list[PutDefinitionCommand[pb.Activity]]
) -> list[Outcome[StoredDefinition[pb.Activity]]]:
    tx.lock(activities.table, [(each.message.id,) for each in commands])
    tx.lock(stock, [(sku.id,) for each in commands for sku in each.message.skus])
    return tx.each(commands, _put_activity)


def _put_activity(tx: Tx, command: PutDefinitionCommand[pb.Activity]) -> StoredDefinition[pb.Activity]:
    stored = activities.put(tx, command)
    with tx.dry_run(discard=command.validate_only):
        for index, sku in enumerate(command.message.skus):
            existing = tx.get(stock, (sku.id,))
            if existing and existing.activity_id != command.message.id:
                raise _sku_id_taken_error(tx, existing, command.message, index)
            row = existing or SkuStock(sku.id, command.message.id)
            total = sku.stock if sku.HasField("stock") else None
            (tx.put if existing else tx.add)(stock, row.with_total(total))
        if command.message.HasField("draw_cap"):
            draw_caps.set_total(tx, cap_key(command.message.id), command.message.draw_cap)
    return stored


async def publish_limits(app: App, stored: StoredDefinition[pb.Activity]) -> None:
    """Draws obey a stored cap at once. Sending it lets each database give back what it holds of the old."""
    activity, etag, change = stored
    if change == CHANGE_UPDATED:
        await mark_answered(app.store.catalog, (activities.kind, activity.id, ""), etag)
    if activity.HasField("draw_cap"):
        await publish_total(app.singleton(cap_pool), cap_key(activity.id))


def _sku_id_taken_error(tx: Tx, existing: SkuStock, activity: pb.Activity, index: int) -> Exception:
    campaign = tx.one(activities.table, (existing.activity_id,)).campaign
    if campaign != activity.campaign:
        return OwnedByAnotherCampaign(kind="sku", id=existing.sku_id, campaign=campaign)
    return InvalidArgument(
        field=f"activity.skus[{index}].id", problem=f"belongs to activity {existing.activity_id!r}"
    )

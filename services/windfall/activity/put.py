"""PutActivity: check a definition, fill in its defaults, and store it with its SKUs' stock."""

from windfall.activity.cap import cap_key
from windfall.activity.domain.stock import Stock
from windfall.activity.tables import activities, draw_caps, stock
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import InvalidArgument, Outcome, OwnedByAnotherCampaign
from windfall.rpc import Fields
from windfall.settings import Settings
from windfall.store import Tx
from windfall.store.catalog import Put, Stored
from windfall.values import MAX_AMOUNT

MAX_SKUS = 100
MAX_CHANNELS = 20
MAX_DRAWS_PER_SKU = 1_000_000

_STATES = {state: state or pb.ACTIVITY_STATE_OPEN for state in pb.ActivityState.values()}


def normalise(given: Fields, settings: Settings) -> pb.Activity:
    activity: pb.Activity = given.message
    given.id("id")
    given.optional_id("campaign")
    given.id("strategy_id")
    given.display()
    activity.state = given.choice("state", _STATES)
    activity.timezone = given.zone("timezone", settings.timezone.key)
    begins, ends = given.time("begin_time"), given.time("end_time")
    if begins is not None and ends is not None and ends <= begins:
        raise given.invalid("end_time", "must be later than begin_time")
    given.number("daily_limit", int(given.has("daily_limit")), MAX_DRAWS_PER_SKU)
    given.number("free_per_day", 0, MAX_DRAWS_PER_SKU)
    given.number("draw_cap", 0, MAX_AMOUNT)
    activity.channels[:] = sorted(set(given.ids("channels", most=MAX_CHANNELS)))

    seen = set()
    for sku in given.each("skus", most=MAX_SKUS):
        if sku.id("id") in seen:
            raise sku.invalid("id", "is the id of an earlier SKU")
        seen.add(sku.message.id)
        _normalise_sku(sku, settings)
    return activity


def _normalise_sku(given: Fields, settings: Settings) -> None:
    sku: pb.Sku = given.message
    given.display()
    draws = given.number("draws", 1, MAX_DRAWS_PER_SKU)
    for cap in ("per_day", "per_month"):
        if not sku.today_only:
            setattr(sku, cap, given.number(cap, 0, MAX_DRAWS_PER_SKU) if given.has(cap) else draws)
        elif given.has(cap):
            raise given.invalid(cap, "means nothing for draws that last for today only")
    given.number("purchase_limit", int(given.has("purchase_limit")), MAX_DRAWS_PER_SKU)
    given.number("stock", 0, MAX_AMOUNT)
    unit = given.unit(settings.units)
    sku.unit = unit if given.number("price", 0, MAX_AMOUNT) else ""


def put(tx: Tx, puts: list[Put[pb.Activity]]) -> list[Outcome[Stored[pb.Activity]]]:
    tx.lock(activities.table, [(each.message.id,) for each in puts])
    tx.lock(stock, [(sku.id,) for each in puts for sku in each.message.skus])
    return tx.each(puts, _put)


def _put(tx: Tx, command: Put[pb.Activity]) -> Stored[pb.Activity]:
    stored = activities.put(tx, command)
    with tx.dry_run(discard=command.validate_only):
        for place, sku in enumerate(command.message.skus):
            known = tx.get(stock, (sku.id,))
            if known and known.activity_id != command.message.id:
                raise _taken(tx, known, command.message, place)
            row = known or Stock(sku.id, command.message.id)
            (tx.put if known else tx.add)(stock, row.limit(sku.stock if sku.HasField("stock") else None))
        if command.message.HasField("draw_cap"):
            draw_caps.set_total(tx, cap_key(command.message.id), command.message.draw_cap)
    return stored


def _taken(tx: Tx, known: Stock, activity: pb.Activity, place: int) -> Exception:
    campaign = tx.one(activities.table, (known.activity_id,)).campaign
    if campaign != activity.campaign:
        return OwnedByAnotherCampaign(kind="sku", id=known.sku_id, campaign=campaign)
    return InvalidArgument(
        field=f"activity.skus[{place}].id", problem=f"belongs to activity {known.activity_id!r}"
    )

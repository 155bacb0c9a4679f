"""Describing what applying a file changes, with the file's keys rather than the protos' field names."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from windfall.api.activity.v1.activity_pb2 import Activity, Item
from windfall.api.activity.v1.lottery_pb2 import Lottery
from windfall.cli.campaign.display import for_display, price_text
from windfall.cli.campaign.model.campaign import Award
from windfall.cli.campaign.model.strategies import Node
from windfall.cli.campaign.prices import PRICE_FIELDS, price_keys
from windfall.cli.campaign.problems import KeyPath, format_path
from windfall.cli.output import NOT_IN_JSON

# Where a message's field has another name in the file. Any other field has the same name in both.
_FILE_KEYS: dict[str | int, KeyPath] = {
    "award_id": ("award",),
    "award_ids": ("awards",),
    "featured_award_ids": ("featured",),
    "also_reset_by_award_ids": ("also_reset_by",),
    "among_award_ids": ("among",),
    "stock_id": ("shared_stock",),
    "fallback_award_id": ("fallback",),
    "blacklist_award_id": ("blacklist", "award"),
    "strategy_id": ("strategy",),
    "begin_time": ("begins",),
    "end_time": ("ends",),
    "draw_time": ("draw_at",),
    "tree_id": ("tree",),
    "on_pass": ("pass",),
    "on_fail": ("fail",),
    "from_draw": ("from",),
    "cost_unit": ("unit",),
    "from_day": ("from",),
    "per_amount": ("per",),
    "period": ("per",),
    "funder_company_id": ("company",),
    "sender_id": ("sender",),
    "expiry": ("expires",),
    "expire_time": ("at",),
    "end_of_month": ("months",),
    "end_of_year": ("years",),
    "prices": ("price",),
    "extra_prices": ("price",),
    "sku_id": (),
    "amount": (),
}
# These keys, and all keys inside them, have their proto fields' names.
_DERIVED_KEYS = frozenset((*Award.derived_keys, *Node.derived_keys))


@dataclass(frozen=True)
class Difference:
    field: str  # such as "prizes[console].stock"
    before: str | None  # None if it was not set
    after: str | None
    # The same two for people, if they read differently: with units, and in the command's zone.
    shown: tuple[str | None, str | None] | None = dataclasses.field(
        default=None, compare=False, metadata=NOT_IN_JSON
    )

    def __str__(self) -> str:
        before, after = self.shown or (self.before, self.after)
        after = "(not set)" if after is None else after
        return f"{self.field}: {after}" if before is None else f"{self.field}: {before} -> {after}"


@dataclass(frozen=True)
class Change:
    kind: str  # unit, budget, award, stock, strategy, blacklist, activity, item, lottery, rebate or rain
    id: str
    action: Literal["create", "update"]
    differences: tuple[Difference, ...] = ()


def to_file_path(path: KeyPath) -> KeyPath:
    """Translate a path in a message into the file's keys."""
    return tuple(key for depth, step in enumerate(path) for key in file_keys(path[:depth], step))


def file_keys(parent: KeyPath, step: str | int) -> KeyPath:
    """The keys that stand for one field of the message at `parent`."""
    return _FILE_KEYS.get(step, (step,)) if _DERIVED_KEYS.isdisjoint((*parent, step)) else (step,)


def differences(before: Message | None, after: Message) -> tuple[Difference, ...]:
    (old, old_shown), (new, new_shown) = _values(before) if before else ({}, {}), _values(after)
    found = [
        Difference(key, old.get(key), new.get(key), (old_shown.get(key), new_shown.get(key)))
        for key in new | old
        if old.get(key) != new.get(key)
    ]
    if before and not found and before != after:
        return (Difference("order", _ids_in_order(old), _ids_in_order(new)),)
    return tuple(found)


def _values(message: Message) -> tuple[dict[str, str], dict[str, str]]:
    """Each value by its path in the file: as it is stored, and as it is shown."""
    fields = MessageToDict(message, preserving_proto_field_name=True)
    shown = for_display(message, fields)
    if isinstance(message, Item | Lottery):
        _join_price(message, fields, shown)
    elif isinstance(message, Activity):
        for sku in zip(message.skus, fields.get("skus", ()), shown.get("skus", ()), strict=True):
            _join_price(*sku)
    return _flatten(fields), _flatten(shown)


def _join_price(message: Any, stored: dict[str, Any], shown: dict[str, Any]) -> None:
    """A price is one value, however many units it has."""
    if not (keys := price_keys(message)).get("price"):
        return
    price = keys["price"]
    if isinstance(price, dict):
        keys["price"] = "{" + ", ".join(f"{unit}: {amount}" for unit, amount in price.items()) + "}"
    for name in PRICE_FIELDS:
        if name not in keys:
            stored.pop(name, None)
            shown.pop(name, None)
    stored |= keys
    shown |= keys | {"price": price_text(price, keys.get("unit"))}


def _flatten(fields: dict[str, Any]) -> dict[str, str]:
    return dict(
        leaf
        for key in fields
        if key not in ("id", "campaign")
        for leaf in _flatten_field((), key, fields[key])
    )


def _flatten_field(parent: KeyPath, key: str, value: Any) -> Iterator[tuple[str, str]]:
    path = (*parent, *file_keys(parent, key))
    if key == "metadata" and isinstance(value, dict):
        yield from ((format_path((*path, name)), value[name]) for name in sorted(value))
    elif key in ("state", "split", "period") and _DERIVED_KEYS.isdisjoint(path):
        yield format_path(path), value.rpartition("_")[2].lower()
    elif isinstance(value, dict) and value:
        for name in value:
            yield from _flatten_field(path, name, value[name])
    elif isinstance(value, list) and isinstance(value[0], dict):
        # By id where there is one, so that inserting a prize does not seem to change those after it.
        for index, item in enumerate(value):
            label = "id" if item.get("id") else "name"
            named = (*parent, f"{key}[{item.get(label, index)}]")
            for name in (name for name in item if name != label):
                yield from _flatten_field(named, name, item[name])
    else:
        yield format_path(path), ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _ids_in_order(fields: dict[str, str]) -> str:
    """The ids of the prizes, SKUs, pity, trees and tiers among these fields."""
    named = (field for field in fields if field.startswith(("prizes[", "skus[", "pity[", "trees[", "tiers[")))
    return ", ".join(dict.fromkeys(field.partition("[")[2].rpartition("]")[0] for field in named))

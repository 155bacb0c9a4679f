"""What applying a file changes, in the file's own words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from windfall.cli.campaign.problems import Place, dotted

# Where a message's field has another name in the file. Any other field has the same name in both.
_FILE_KEYS: dict[str | int, Place] = {
    "award_id": ("award",),
    "award_ids": ("awards",),
    "fallback_award_id": ("fallback",),
    "blacklist_award_id": ("blacklist", "award"),
    "strategy_id": ("strategy",),
    "begin_time": ("begins",),
    "end_time": ("ends",),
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
    "sku_id": (),
    "amount": (),
}


@dataclass(frozen=True)
class Difference:
    field: str  # such as "prizes[console].stock"
    before: str | None  # None if it was not set
    after: str | None


@dataclass(frozen=True)
class Change:
    kind: str  # budget, award, strategy, blacklist, activity, rebate or rain
    id: str
    action: Literal["create", "update"]
    differences: tuple[Difference, ...] = ()


def in_file(place: Place) -> Place:
    """A place in a message, as the file spells it."""
    return tuple(key for step in place for key in _FILE_KEYS.get(step, (step,)))


def differences(before: Message | None, after: Message) -> tuple[Difference, ...]:
    old, new = _fields(before) if before else {}, _fields(after)
    found = [Difference(key, old.get(key), new.get(key)) for key in new | old if old.get(key) != new.get(key)]
    if before and not found and before != after:
        return (Difference("order", _ids(old), _ids(new)),)
    return tuple(found)


def _fields(message: Message) -> dict[str, str]:
    fields = MessageToDict(message, preserving_proto_field_name=True)
    return dict(
        leaf for key in fields if key not in ("id", "campaign") for leaf in _leaves((), key, fields[key])
    )


def _leaves(parent: Place, key: str, value: Any) -> Iterator[tuple[str, str]]:
    place = (*parent, *in_file((key,)))
    if key == "metadata":
        yield from ((dotted((*place, name)), value[name]) for name in sorted(value))
    elif key in ("state", "split", "period"):
        yield dotted(place), value.rpartition("_")[2].lower()
    elif isinstance(value, dict) and value:
        for name in value:
            yield from _leaves(place, name, value[name])
    elif isinstance(value, list) and isinstance(value[0], dict):
        # By id where there is one, so that inserting a prize does not seem to change those after it.
        for index, item in enumerate(value):
            named = (*parent, f"{key}[{item.pop('id', None) or item.pop('name', index)}]")
            for name in item:
                yield from _leaves(named, name, item[name])
    else:
        yield dotted(place), ", ".join(value) if isinstance(value, list) else str(value)


def _ids(fields: dict[str, str]) -> str:
    """The things with ids among the fields, in their order."""
    named = (field for field in fields if field.startswith(("prizes[", "skus[", "pity[", "trees[")))
    return ", ".join(dict.fromkeys(field.partition("[")[2].rpartition("]")[0] for field in named))

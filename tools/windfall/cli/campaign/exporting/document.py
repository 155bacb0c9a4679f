"""Turning the services' messages into a campaign file's keys and values: the inverse of `messages`.

It goes by the messages' descriptors, so a new field needs no code here.
"""

from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from windfall.api.activity.v1.activity_pb2 import Item, Sku
from windfall.api.activity.v1.lottery_pb2 import Lottery
from windfall.api.credit.v1.credit_pb2 import Expiry
from windfall.api.rebate.v1.rebate_pb2 import CreditReward, SkuReward
from windfall.cli.campaign.changes import file_keys
from windfall.cli.campaign.display import duration_text
from windfall.cli.campaign.exporting.definitions import SECTIONS, Definitions
from windfall.cli.campaign.loading import allowed_keys
from windfall.cli.campaign.model.oneofs import enum_text
from windfall.cli.campaign.prices import PRICE_FIELDS, price_keys
from windfall.cli.campaign.problems import KeyPath

Document: TypeAlias = dict[str, Any]

# The other keys come between these, in the order of the file's model.
_FIRST_KEYS = ("id", "name", "segment", "award", "title", "strategy", "behavior", "company")
_LAST_KEYS = ("pass", "fail", "description", "image", "metadata", "skus")
_WINDOW_KEYS = ("begins", "ends", "draw_at")


def to_document(definitions: Definitions, default_zone: str) -> Document:
    document: Document = {"campaign": definitions.campaign}
    for section in SECTIONS:
        for each in getattr(definitions, section):
            mapping = _mapping(each, (section,), definitions.zone_of(each, default_zone))
            del mapping["campaign"]
            # A total is the only required value that may be 0.
            if section == "budgets":
                mapping = {"total": 0} | mapping
            if section == "stocks":
                mapping.setdefault("total", 0)
            if section == "strategies":
                _drop_implied_zones(mapping["prizes"], definitions.strategy_zone(each))
                if users := definitions.blacklists.get(each.id):
                    mapping.setdefault("blacklist", {})["users"] = users
            if section == "shop":
                _drop_implied_zones([mapping], each.timezone)
            document.setdefault(section, []).append(mapping)
    return document


def _mapping(message: Any, path: KeyPath, zone: str) -> Document:
    zone = getattr(message, "timezone", "") or zone
    is_sold = isinstance(message, Item | Lottery | Sku)
    mapping: Document = price_keys(message) if is_sold else {}
    for field, value in message.ListFields():
        if is_sold and field.name in PRICE_FIELDS:
            continue
        if isinstance(value, CreditReward):
            mapping |= {"credit": value.amount} | ({"unit": value.unit} if value.unit else {})
        elif isinstance(value, SkuReward):
            mapping["sku"] = value.sku_id
        else:
            *outer, key = keys = file_keys(path, field.name) or (field.name,)
            holder = mapping.setdefault(str(outer[0]), {}) if outer else mapping
            holder[str(key)] = _field_value(field, value, (*path, *keys), zone)
    if any(key in mapping for key in _WINDOW_KEYS):
        mapping["timezone"] = zone
    ranks = _ranks(path)
    return dict(sorted(mapping.items(), key=lambda item: ranks.get(item[0], len(ranks))))


@cache
def _ranks(path: KeyPath) -> dict[str, int]:
    try:
        between = [key for key in allowed_keys(path) if key not in (*_FIRST_KEYS, *_LAST_KEYS)]
    except KeyError:  # the file has no such key, which reading it back will report
        between = []
    return {key: rank for rank, key in enumerate((*_FIRST_KEYS, *between, *_LAST_KEYS))}


def _field_value(field: FieldDescriptor, value: Any, path: KeyPath, zone: str) -> Any:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return {str(key): value[key] for key in sorted(value)}
    if field.is_repeated:
        return [_value(field, each, path, zone) for each in value]
    return _value(field, value, path, zone)


def _value(field: FieldDescriptor, value: Any, path: KeyPath, zone: str) -> Any:
    if isinstance(value, Timestamp):
        local = value.ToDatetime(UTC).astimezone(ZoneInfo(zone))
        return _time_text(local, with_offset=path[-1] not in _WINDOW_KEYS)
    if isinstance(value, Duration):
        return duration_text(value)
    if isinstance(value, Expiry):
        return _expiry_value(value, path, zone)
    if isinstance(value, Message):
        return _mapping(value, path, zone)
    return enum_text(field.enum_type, value) if field.enum_type else value


def _expiry_value(expiry: Expiry, path: KeyPath, zone: str) -> str | Document:
    if expiry.HasField("after"):
        return duration_text(expiry.after)
    if not expiry.HasField("expire_time"):
        return _mapping(expiry, path, zone)
    local = expiry.expire_time.ToDatetime(UTC).astimezone(ZoneInfo(zone))
    if local.time() == time.min and not local.fold:
        return {"at": str(local.date() - timedelta(days=1)), "timezone": zone}
    return _time_text(local, with_offset=True)


def _time_text(local: datetime, with_offset: bool) -> str:
    precision = "auto" if local.second or local.microsecond else "minutes"
    text = local.replace(tzinfo=None).isoformat(" ", precision)
    clocks_repeat_it = local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()
    return f"{text} {local.isoformat()[-6:]}" if with_offset or clocks_repeat_it else text


def _drop_implied_zones(stocked: list[Document], implied: str | None) -> None:
    for each in stocked:
        if "release" in each and each["release"]["timezone"] == implied:
            del each["release"]["timezone"]

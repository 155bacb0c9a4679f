"""A campaign file takes the members of a proto's oneof that its model does not write out."""

from datetime import UTC, datetime, timedelta

import pytest
from google.protobuf import descriptor_pool, duration_pb2, message_factory, text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from pydantic import ValidationError

from windfall.api.award.v1 import award_pb2
from windfall.api.strategy.v1 import strategy_pb2
from windfall.cli.campaign import changes
from windfall.cli.campaign.model.base import FileModel
from windfall.cli.campaign.model.campaign import Award
from windfall.cli.campaign.model.oneofs import with_oneof_members
from windfall.cli.campaign.model.strategies import Node

PROTO = """
name: "gift.proto" syntax: "proto3"
dependency: ["google/protobuf/duration.proto", "google/protobuf/timestamp.proto"]
enum_type {
  name: "GiftWrap"
  value [{name: "GIFT_WRAP_UNSPECIFIED" number: 0}, {name: "GIFT_WRAP_RED_PAPER" number: 1}]
}
message_type {name: "Empty"}
message_type {
  name: "Coupon"
  field {name: "amount" number: 1 type: TYPE_INT64}
  field {name: "sku_id" number: 2 type: TYPE_STRING}
  field {name: "weekdays" number: 3 type: TYPE_INT32 label: LABEL_REPEATED}
  field {name: "wrap" number: 4 type_name: "GiftWrap"}
  field {name: "valid_for" number: 5 type_name: "google.protobuf.Duration"}
  field {name: "end_time" number: 6 type_name: "google.protobuf.Timestamp"}
  field {name: "notes" number: 7 type_name: "NotesEntry" label: LABEL_REPEATED}
  nested_type {
    name: "NotesEntry" options {map_entry: true}
    field [{name: "key" number: 1 type: TYPE_STRING}, {name: "value" number: 2 type: TYPE_STRING}]
  }
}
message_type {
  name: "Gift" oneof_decl {name: "terms"}
  field {name: "card_id" number: 1 type: TYPE_STRING oneof_index: 0}
  field {name: "days" number: 2 type: TYPE_INT32 oneof_index: 0}
  field {name: "vip" number: 3 type: TYPE_BOOL oneof_index: 0}
  field {name: "hug" number: 4 type_name: "Empty" oneof_index: 0}
  field {name: "coupon" number: 5 type_name: "Coupon" oneof_index: 0}
}
"""
POOL = descriptor_pool.DescriptorPool()
for imported in (duration_pb2, timestamp_pb2):
    POOL.AddSerializedFile(imported.DESCRIPTOR.serialized_pb)
POOL.Add(text_format.Parse(PROTO, FileDescriptorProto()))
GiftMessage = message_factory.GetMessageClass(POOL.FindMessageTypeByName("Gift"))


@with_oneof_members(GiftMessage, "terms", renamed=("card_id",))
class Gift(FileModel):
    one_of = ("card",)
    card: str | None = None


def message_of(written):
    return GiftMessage(**Gift.model_validate(written).model_dump(exclude_none=True))


def test_the_file_has_a_key_for_every_kind_of_rule_and_of_delivery():
    rules = {field.name for field in strategy_pb2.Node.DESCRIPTOR.oneofs_by_name["rule"].fields}
    terms = {field.name for field in award_pb2.Award.DESCRIPTOR.oneofs_by_name["terms"].fields}
    assert (set(Node.one_of), set(Award.one_of)) == (rules - {"award_id"} | {"award"}, terms)


@pytest.mark.parametrize(
    ("written", "fields"),
    [
        ({"days": "1,000"}, {"days": 1000}),
        ({"days": "0"}, {"days": 0}),
        ({"vip": "no"}, {"vip": False}),
        ({"hug": ""}, {"hug": {}}),
        ({"coupon": {"sku_id": "007", "weekdays": ["6"]}}, {"coupon": {"sku_id": "007", "weekdays": [6]}}),
        ({"coupon": {"notes": {"a": "1"}}}, {"coupon": {"notes": {"a": "1"}}}),
        ({"coupon": {"wrap": "Red_Paper"}}, {"coupon": {"wrap": 1}}),
        ({"coupon": {"valid_for": "7 days"}}, {"coupon": {"valid_for": timedelta(days=7)}}),
        (
            {"coupon": {"end_time": "2026-02-17 20:00 +08:00"}},
            {"coupon": {"end_time": datetime(2026, 2, 17, 12, tzinfo=UTC)}},
        ),
    ],
)
def test_a_derived_key_is_read_by_its_fields_type(written, fields):
    message = message_of(written)
    assert (message, message.WhichOneof("terms")) == (GiftMessage(**fields), *fields)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({}, "exactly one of card, days, vip, hug, coupon, and has none"),
        ({"card": "c", "days": "1"}, "has card and days"),
        ({"days": "1.5"}, "decimal mark"),
        ({"days": str(2**31)}, "less than or equal to 2147483647"),
        ({"coupon": {"amuont": "1"}}, "Extra inputs"),
        ({"coupon": {"wrap": "unspecified"}}, "must be one of red_paper"),
        ({"coupon": {"end_time": "2026-02-17 20:00"}}, "needs its UTC offset"),
    ],
)
def test_a_value_that_the_field_cannot_hold_is_refused(written, cause):
    with pytest.raises(ValidationError, match=cause):
        Gift.model_validate(written)


def test_a_change_inside_a_derived_key_is_shown_with_the_protos_names(monkeypatch):
    monkeypatch.setattr(changes, "_DERIVED_KEYS", frozenset(Gift.derived_keys))
    after = message_of({"coupon": {"amount": "5", "sku_id": "s", "weekdays": ["6", "7"]}})
    shown = {each.field: each.after for each in changes.differences(None, after)}
    assert shown == {"coupon.amount": "5", "coupon.sku_id": "s", "coupon.weekdays": "6, 7"}

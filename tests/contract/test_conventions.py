"""The conventions of docs/callers.md that can be read from the protos, so that a new RPC keeps to them."""

import re

import pytest
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pool import Default

from driver.descriptors import METHODS
from scripts.comments import comment_on, proto_files
from tests.contract import comments
from tests.contract.shapes import pages, takes_request_id, writes
from windfall.rpc.access import roles_of

FILES = [Default().FindFileByName(file.name) for file in proto_files() if "events.proto" not in file.name]
FIELDS = [
    field for file in FILES for message in file.message_types_by_name.values() for field in message.fields
]
# Release 0.1.0 named it so.
OLD_TIME_FIELD = "occurred_at"


def breaking(rule, where=bool):
    """The RPCs that break a rule. It must apply to some."""
    covered = {rpc: method for rpc, method in METHODS.items() if where(method)}
    assert covered
    return [rpc for rpc, method in covered.items() if not rule(method)]


def takes(name):
    return lambda method: name in method.input_type.fields_by_name


def gives(name):
    return lambda method: name in method.output_type.fields_by_name


def type_of(field):
    return field.message_type.full_name if field.message_type else ""


def test_every_rpc_declares_its_roles_and_that_it_can_be_retried():
    assert breaking(lambda method: roles_of(method) and method.GetOptions().idempotency_level) == []


def test_an_rpc_is_named_as_a_read_if_and_only_if_it_is_one():
    read = re.compile(r"(Batch)?(Get|List|Search|Find|Count|Sum|Rank|Watch|Describe)[A-Z]")
    assert breaking(lambda method: bool(read.match(method.name)) != writes(method)) == []


def test_an_rpc_says_that_it_is_internal_if_and_only_if_it_is():
    def agrees(method):
        return comment_on(method).startswith("Internal:") == (roles_of(method) == {"internal"})

    assert breaking(agrees) == []


def test_support_and_admins_can_read_whatever_a_service_can():
    def is_a_services_read(method):
        return "service" in roles_of(method) and not writes(method)

    assert breaking(lambda method: {"support", "admin"} <= roles_of(method), is_a_services_read) == []


def test_a_request_id_comes_first_and_its_answer_says_whether_it_was_replayed():
    def keeps_to_it(method):
        first = method.input_type.fields[0]
        return (
            first.name == "request_id"
            and comment_on(first).startswith("Required")
            and gives("replayed")(method)
        )

    assert (
        breaking(keeps_to_it, lambda method: takes_request_id(method) and takes("request_id")(method)) == []
    )


def test_an_operators_write_takes_a_reason():
    def is_an_operators(method):
        return writes(method) and "admin" in roles_of(method) and "user" not in roles_of(method)

    assert breaking(takes("reason"), is_an_operators) == []


def test_every_put_has_the_same_shape_and_can_be_read_back():
    def keeps_to_it(method):
        thing = method.name.removeprefix("Put")
        asked, answered = (
            [each.name for each in side.fields] for side in (method.input_type, method.output_type)
        )
        return (
            asked[:4] == [thing.lower(), "etag", "validate_only", "reason"]
            and answered[:3] == [thing.lower(), "etag", "change"]
            and gives("etag")(method.containing_service.methods_by_name[f"Get{thing}"])
            and "ETAG_MISMATCH" in comment_on(method)
        )

    assert breaking(keeps_to_it, lambda method: method.name.startswith("Put")) == []


def test_every_page_has_the_same_shape_and_limits():
    def keeps_to_it(method):
        size = method.input_type.fields_by_name["page_size"]
        return (
            size.type == FieldDescriptor.TYPE_INT32
            and "More than 1,000 counts as 1,000." in comment_on(size)
            and method.output_type.fields[0].is_repeated
            and gives("next_page_token")(method)
        )

    assert breaking(keeps_to_it, pages) == []


def test_a_price_that_an_operator_can_change_can_be_expected():
    def charges_a_price(method):
        return writes(method) and (gives("price")(method) or gives("paid")(method))

    def can_be_expected(method):
        return takes("expected_prices")(method) and "PRICE_CHANGED" in comment_on(method)

    assert breaking(can_be_expected, charges_a_price) == []


def test_a_users_write_says_that_a_frozen_user_is_refused():
    rpcs = [rpc for rpc, method in METHODS.items() if writes(method) and "user" in roles_of(method)]
    assert rpcs and [rpc for rpc in rpcs if "USER_FROZEN" not in comments.reasons_of(rpc)] == []


def test_the_reasons_that_rpcs_name_are_those_that_exist():
    assert set().union(*map(comments.reasons_of, METHODS)) == comments.REASONS
    for method in METHODS.values():
        named = re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b", comment_on(method))
        assert {name for name in named if not name.startswith("WINDFALL_")} <= comments.REASONS, method.name


def test_a_field_is_named_as_a_time_if_and_only_if_it_is_one():
    def agrees(field):
        is_time = type_of(field) == "google.protobuf.Timestamp"
        return is_time == (field.name.endswith("_time") or field.name == OLD_TIME_FIELD)

    assert [field.full_name for field in FIELDS if not agrees(field)] == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (r"(\w+_)?ids?|campaign|timezone|reason|etag|(\w+_)?day", FieldDescriptor.TYPE_STRING),
        (r"(\w+_)?quantity|tickets|page_size", FieldDescriptor.TYPE_INT32),
        (r"price|balance|lifetime_total", FieldDescriptor.TYPE_INT64),
        (r"replayed|validate_only|settled", FieldDescriptor.TYPE_BOOL),
    ],
)
def test_a_name_has_one_type_everywhere(name, kind):
    counts = ("per_day", "free_per_day", "from_day")  # these are numbers of draws or of days
    named = [each for each in FIELDS if re.fullmatch(name, each.name) and each.name not in counts]
    assert named and [each.full_name for each in named if each.type != kind and not each.enum_type] == []


def test_every_list_of_prices_is_of_one_message():
    lists = [field for field in FIELDS if field.name.endswith("prices") or field.name == "paid"]
    assert {type_of(field) for field in lists} == {"windfall.api.credit.v1.Price"}

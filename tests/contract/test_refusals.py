"""Every RPC refuses an empty or an oversized request cleanly."""

import grpc
import pytest

from driver.descriptors import METHODS
from tests.contract.cases import CASES
from tests.contract.comments import requires_a_field
from tests.contract.edits import Edit
from tests.contract.fence import fence
from tests.contract.shapes import copy_of, dotted, is_map, paths, request_of

pytestmark = pytest.mark.parametrize("rpc", METHODS)

# Each is past the greatest limit that any field of its kind has.
LONG_TEXT, LONG_BYTES, MANY = "x" * 10_000, b"x" * (2**20 + 1), 10_001
UNKNOWN_FIELD_OF_4_MIB = b"\xfa\x7f" + b"\x80\x80\x80\x02" + bytes(4 * 2**20)  # field 2047, and its length


def invalid(deployment, rpc):
    return {"PERMISSION_DENIED" if deployment.bars(rpc) else "INVALID_ARGUMENT"}


def oversized(message):
    for path in paths(message):
        field = path[-1]
        if field.is_repeated:
            yield Edit(path, "resize", MANY)
        if field.type == field.TYPE_STRING or is_map(field):
            yield Edit(path, "set", LONG_TEXT)
        elif field.type == field.TYPE_BYTES:
            yield Edit(path, "set", LONG_BYTES)


def test_an_empty_request_is_refused_if_any_field_is_required(deployment, rpc):
    expected = invalid(deployment, rpc) if requires_a_field(METHODS[rpc].input_type) else set()
    assert deployment.ask(rpc, request_of(METHODS[rpc])).reasons == expected


def test_each_text_and_list_has_a_limit(deployment, world, rpc):
    valid, mark, accepted = world.request(rpc, CASES[rpc]), deployment.new("made"), {}
    edits = list(oversized(METHODS[rpc].input_type))
    assert edits or not valid.DESCRIPTOR.fields, "every request with a field has a text or a list"
    for edit in edits:
        edit.apply(request := copy_of(valid))
        reasons = deployment.ask(rpc, fence(request, valid, deployment.run, mark)).reasons
        if reasons != invalid(deployment, rpc):
            accepted[f"{edit.verb} {dotted(edit.path)}"] = reasons
    assert accepted == {}


def test_a_message_over_4_mib_is_refused_unread(deployment, rpc):
    """gRPC itself refuses it, so there is no ErrorInfo. The gateway gives it one, as the client does."""
    (request := request_of(METHODS[rpc])).MergeFromString(UNKNOWN_FIELD_OF_4_MIB)
    if deployment.is_over_http(rpc):
        [failure] = deployment.ask(rpc, request, codec="proto").failures
        assert failure.reason == "INVALID_ARGUMENT" and "larger than max" in failure.message
        return
    with pytest.raises(grpc.RpcError) as refusal:
        deployment.raw(rpc, request)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert "larger than max" in refusal.value.details()

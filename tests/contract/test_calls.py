"""Every RPC is served and reflected, replays if it is keyed, and pages if it lists."""

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub

from driver.descriptors import METHODS
from tests.contract.cases import CASES
from tests.contract.shapes import copy_of, pages, replays, within
from tests.harness import eventually

pytestmark = pytest.mark.core

# The protos say that these are given as they are now.
MOVING = {"Reward": ["state"], "Takeback": ["settled", "recovered", "shortfall"]}


def every(condition):
    return pytest.mark.parametrize("rpc", [rpc for rpc, method in METHODS.items() if condition(method)])


def steady(response):
    for message in within(response := copy_of(response)):
        for name in MOVING.get(message.DESCRIPTOR.name, ()):
            message.ClearField(name)
    return response


def flagged(response):
    return [message for message in within(response) if hasattr(message, "replayed")]


@every(bool)
def test_it_is_reflected(deployment, rpc):
    service = METHODS[rpc].containing_service
    questions = [
        ServerReflectionRequest(list_services=""),
        ServerReflectionRequest(file_containing_symbol=service.full_name),
    ]
    stub = ServerReflectionStub(deployment.channel(rpc.partition(".")[0]))
    listed, described = stub.ServerReflectionInfo(iter(questions), timeout=30)
    assert service.full_name in [each.name for each in listed.list_services_response.service]
    files = map(FileDescriptorProto.FromString, described.file_descriptor_response.file_descriptor_proto)
    assert (METHODS[rpc].name, f".{METHODS[rpc].input_type.full_name}") in [
        (method.name, method.input_type) for file in files for each in file.service for method in each.method
    ]


@every(bool)
def test_it_is_served(deployment, world, rpc):
    expected = "PERMISSION_DENIED" if deployment.bars(rpc) else CASES[rpc].gives
    answer = deployment.ask(rpc, world.request(rpc, CASES[rpc]))
    assert answer.reasons == ({expected} if expected else set()), answer.failures


@every(replays)
def test_a_repeat_gets_the_first_answer_and_a_reused_id_is_refused(deployment, world, rpc):
    request = world.request(rpc, case := CASES[rpc])
    first, again = deployment.ask(rpc, request), deployment.ask(rpc, request)
    if deployment.bars(rpc):
        assert first.reasons == again.reasons == {"PERMISSION_DENIED"}
        return
    assert first.failures == again.failures == []
    [original], [repeat] = flagged(first.response), flagged(again.response)
    assert (original.replayed, repeat.replayed) == (False, True)
    original.replayed = True
    assert steady(again.response) == steady(first.response)

    if case.other:
        [keyed] = getattr(request, "requests", [request])
        keyed.MergeFrom(type(keyed)(**case.other(world)))
        assert deployment.ask(rpc, request).reasons == {"REQUEST_ID_REUSED"}


@every(pages)
def test_pages_give_each_item_once(deployment, world, rpc):
    fields, least = CASES[rpc].fields(world), CASES[rpc].items

    def read(size):
        token = ""
        for _ in range(10_000):
            page = steady(deployment.must(rpc, page_size=size, page_token=token, **fields))
            items = getattr(page, page.DESCRIPTOR.fields[0].name)
            assert len(items) <= size
            yield from (item.SerializeToString(deterministic=True) for item in items)
            if not (token := page.next_page_token):
                return
        pytest.fail("the pages never end")

    eventually(lambda: len(list(read(1000))) >= least)
    whole = list(read(1000))
    assert len(set(whole)) == len(whole)
    assert list(read(1)) == list(read(2)) == whole


@every(pages)
def test_a_bad_page_is_refused(deployment, world, rpc):
    valid = world.request(rpc, CASES[rpc])
    lender = "admin.ListToggles" if rpc != "admin.ListToggles" else "activity.ListSkus"
    borrowed = deployment.must(lender, page_size=1, **CASES[lender].fields(world)).next_page_token
    for field, bad in [("page_token", "nonsense"), ("page_token", borrowed), ("page_size", -1)]:
        setattr(request := copy_of(valid), field, bad)
        failures = deployment.ask(rpc, request).failures
        assert [(each.reason, each.metadata["field"]) for each in failures] == [("INVALID_ARGUMENT", field)]

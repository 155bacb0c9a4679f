"""A deployment, seen only through gRPC. Every answer is checked against the protos' comments."""

import itertools
import secrets
from functools import cached_property
from typing import Any, NamedTuple

import grpc
from google.protobuf.message_factory import GetMessageClass
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from driver.concurrency import eventually
from driver.descriptors import METHODS
from tests.contract import comments
from tests.contract.shapes import copy_of, request_of
from windfall.api.activity.v1.activity_pb2 import ITEM_STATE_CLOSED
from windfall.api.errors.v1.errors_pb2 import Reason
from windfall.client.transport import SyncTransport
from windfall.rpc.access import roles_of
from windfall.values import MAX_BATCH

_CODES = {code.value[0]: code.name for code in grpc.StatusCode}


class Failure(NamedTuple):
    code: str
    reason: str
    metadata: dict
    message: str


class Answer(NamedTuple):
    """A Batch call can have both a response and failures."""

    response: Any
    failures: list

    @property
    def reasons(self):
        return {failure.reason for failure in self.failures}


class Deployment(SyncTransport):
    """It shares the client's channels and headers, but reads statuses itself, as the client mends some."""

    def __init__(self, target, token="", tls=None, wait=eventually):
        super().__init__(target, "contract", timeout=30, attempts=2, token=token, tls=tls)
        self.wait = wait  # for what a worker does; a suite in this process can hurry its workers
        self.run = secrets.token_hex(5)
        self._numbers = itertools.count(1)
        self._undoing = set()
        self._frozen = set()
        self._items = {}

    def new(self, name="user"):
        """An id that no other run has used."""
        return f"{name}-{self.run}-{next(self._numbers)}"

    def channel(self, service):
        address = self._target.address(service if self._target.knows(service) else "admin")
        if address not in self._channels:
            self._channels[address] = self._open(address)
        return self._channels[address]

    def raw(self, rpc, request, **options):
        """The response, or a stream's first. Raises grpc.RpcError."""
        method = METHODS[rpc]
        channel = self.channel(getattr(request, "service", "") or rpc.partition(".")[0])
        call = (channel.unary_stream if method.server_streaming else channel.unary_unary)(
            f"/{method.containing_service.full_name}/{method.name}",
            response_deserializer=GetMessageClass(method.output_type).FromString,
        )
        reply = call(request.SerializeToString(), **self._options() | options)
        if not method.server_streaming:
            return reply
        try:
            return next(reply)
        finally:
            reply.cancel()

    def is_over_http(self, rpc):
        return False

    def outcome(self, rpc, request):
        """The response, or a Failure."""
        try:
            return self.raw(rpc, request)
        except grpc.RpcError as error:
            return _of_status(rpc, error)

    def ask(self, rpc, request, **options):
        if isinstance(response := self.outcome(rpc, request, **options), Failure):
            answer = Answer(None, [response])
        else:
            answer = Answer(response, _of_batch(response))
            self._note(rpc, request)
        for failure in answer.failures:
            check(rpc, failure)
        return answer

    def must(self, rpc, **fields):
        answer = self.ask(rpc, request_of(METHODS[rpc], **fields))
        assert not answer.failures, rpc
        return answer.response

    @cached_property
    def _is_guarded(self):
        try:
            self.raw("admin.ListToggles", request_of(METHODS["admin.ListToggles"]), metadata=())
        except grpc.RpcError as error:
            return error.code() == grpc.StatusCode.UNAUTHENTICATED
        return False

    def bars(self, rpc):
        """No token has the internal role beside another, so where tokens are checked these must be denied."""
        return roles_of(METHODS[rpc]) == {"internal"} and self._is_guarded

    def _note(self, rpc, request):
        if rpc == "admin.SetToggle":
            self._undoing.add(("admin.UnsetToggle", "key", request.key))
        elif rpc == "activity.PutActivity" and not request.validate_only:  # or users would be offered it
            self._undoing.add(("activity.PauseActivity", "activity_id", request.activity.id))
        elif rpc == "activity.PutItem" and not request.validate_only:  # likewise
            self._items[request.item.id] = copy_of(request.item)
        elif rpc == "credit.FreezeUsers":  # or they would stay in the operators' list
            self._frozen.update(request.user_ids)

    def close(self):
        try:
            for rpc, field, value in sorted(self._undoing, reverse=True):
                self.must(rpc, **{field: value})
            for item in list(self._items.values()):
                item.state = ITEM_STATE_CLOSED
                self.must("activity.PutItem", item=item)
            frozen = sorted(self._frozen)
            for start in range(0, len(frozen), MAX_BATCH):
                users = frozen[start : start + MAX_BATCH]
                self.must(
                    "credit.UnfreezeUsers", request_id=self.new("id"), user_ids=users, reason="It is over"
                )
        finally:
            super().close()


def check(rpc, failure):
    said = f"{rpc} gave {failure}"
    assert failure.code not in ("INTERNAL", "UNKNOWN"), said
    assert failure.reason in comments.reasons_of(rpc), f"{said}, which its comment doesn't list"
    assert failure.code == comments.code_of(failure.reason), f"{said}, under the wrong code"
    assert failure.metadata.keys() >= comments.metadata_of(failure.reason), f"{said}, with metadata missing"


def _of_status(rpc, error):
    status, info = rpc_status.from_call(error), ErrorInfo()
    explained = status and any(detail.Unpack(info) for detail in status.details)
    assert explained and info.domain == "windfall", (
        f"{rpc} gave no ErrorInfo: {error.code()} {error.details()}"
    )
    return Failure(error.code().name, info.reason, dict(info.metadata), error.details())


def _of_batch(response):
    results = getattr(response, "results", ())
    errors = [each.error for each in results if hasattr(each, "error") and each.HasField("error")]
    return [
        Failure(_CODES[e.code], Reason.Name(e.reason).removeprefix("REASON_"), dict(e.metadata), e.message)
        for e in errors
    ]

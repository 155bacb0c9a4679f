"""Passing a call on to the suite. It is made once, so that retrying stays the caller's choice."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from windfall.api.admin.v1 import admin_pb2
from windfall.client import Tls
from windfall.client.keepalive import Pings, may_last_long
from windfall.client.transport import AsyncTransport
from windfall.errors import InvalidArgument, Transient, Unauthenticated, Unavailable, WindfallError
from windfall.registry import NAMES
from windfall.rpc.handlers import DEFAULT_DEADLINE_SECONDS
from windfall.telemetry import traces
from windfall.wire import ACTOR_HEADER, DETAILS_HEADER, ORIGIN_HEADER, TOKEN_HEADER, from_status

PASSED_HEADERS = TOKEN_HEADER, ORIGIN_HEADER, ACTOR_HEADER, traces.HEADER
MAX_HEADERS_LENGTH = 7500  # past 8 KiB in all, gRPC drops calls at random
CHECK_SECONDS = 3

_STOPPING = "the gateway is stopping; call again"
_GET_CALLER = admin_pb2.DESCRIPTOR.services_by_name["AdminService"].methods_by_name["GetCaller"]

Metadata = tuple[tuple[str, str], ...]


def metadata_of(headers: Mapping[str, str]) -> Metadata:
    """The caller's own headers, and nothing of the gateway's."""
    passed = tuple((name, headers[name]) for name in PASSED_HEADERS if name in headers)
    for name, value in passed:
        if not (value.isascii() and value.isprintable()):
            raise InvalidArgument(field=name, problem="must be printable ASCII")
    if sum(len(value) for _, value in passed) > MAX_HEADERS_LENGTH:
        raise InvalidArgument(field="headers", problem=f"are longer than {MAX_HEADERS_LENGTH:,} characters")
    return passed


class Upstream(AsyncTransport):
    def __init__(self, target: str, tls: Tls | None) -> None:
        super().__init__(target, origin="", timeout=DEFAULT_DEADLINE_SECONDS, attempts=1, token="", tls=tls)
        self._streams: set[Any] = set()
        self._is_stopping = False

    async def check_token(self, method: MethodDescriptor, metadata: Metadata) -> None:
        """Ask the method's service whether the token is valid. Other failures are left to the call."""
        ask = self._method(_GET_CALLER, self._address_of(_service_of(method)), Pings.FEW)
        try:
            await ask(admin_pb2.GetCallerRequest(), timeout=CHECK_SECONDS, metadata=metadata)
        except grpc.RpcError as failure:
            if isinstance(error := _to_error(failure), Unauthenticated):
                raise error from None

    async def call(
        self, method: MethodDescriptor, request: Any, metadata: Metadata, seconds: float | None
    ) -> Any:
        try:
            return await self._start(method, request, metadata, seconds or self._timeout)
        except grpc.RpcError as failure:
            raise _to_error(failure) from None

    async def follow(
        self, method: MethodDescriptor, request: Any, metadata: Metadata, seconds: float | None
    ) -> AsyncGenerator[Any, None]:
        if self._is_stopping:
            raise Unavailable(_STOPPING)
        self._streams.add(responses := self._start(method, request, metadata, seconds))
        try:
            async for response in responses:
                yield response
        except grpc.RpcError as failure:
            raise _to_error(failure) from None
        except asyncio.CancelledError:
            if self._is_stopping:
                raise Unavailable(_STOPPING) from None
            raise
        finally:
            self._streams.remove(responses)
            responses.cancel()

    async def end_streams(self) -> None:
        """A stream never ends by itself, so it would hold up a shutdown."""
        self._is_stopping = True
        for responses in self._streams:
            responses.cancel()

    def _start(
        self, method: MethodDescriptor, request: Any, metadata: Metadata, seconds: float | None
    ) -> Any:
        # An admin call names the service that it is for. Any process can say that it runs no such service.
        named = getattr(request, "service", "")
        address = self._address_of(named if named in NAMES else _service_of(method))
        pings = Pings.UNLIMITED if may_last_long(seconds) else Pings.FEW
        return self._method(method, address, pings)(request, timeout=seconds, metadata=metadata)

    def _address_of(self, service: str) -> str:
        if not (service == "admin" or self._target.knows(service)):
            raise Unavailable(f"the gateway has no address for the {service} service")
        return self._address(service)


def _service_of(method: MethodDescriptor) -> str:
    return method.full_name.split(".")[2]


def _to_error(failure: Any) -> WindfallError:
    """gRPC's own words for an outage name internal addresses, so they are left out."""
    error = from_status(failure, "the service")
    is_ours = any(name == DETAILS_HEADER for name, _ in failure.trailing_metadata() or ())
    return type(error)() if isinstance(error, Transient) and not is_ours else error

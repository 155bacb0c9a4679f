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
        self._admin_choices = self._target.admin_choices()

    async def find_admin(self, metadata: Metadata) -> tuple[str, admin_pb2.GetCallerResponse]:
        """A service that answers now, and who it says the caller is. Staff need it most while one is down."""
        *others, last = self._admin_choices
        for service in others:
            try:
                return service, await self._get_caller(service, metadata, CHECK_SECONDS)
            except Transient:
                # Ask it last from now on.
                self._admin_choices = sorted(self._admin_choices, key=service.__eq__)
        return last, await self._get_caller(last, metadata, self._timeout)

    async def check_token(self, method: MethodDescriptor, metadata: Metadata) -> None:
        """Ask the method's service whether the token is valid. Other failures are left to the call."""
        self._address_of(service := _service_of(method))  # refuses a service that it doesn't know
        try:
            await self._get_caller(service, metadata, CHECK_SECONDS)
        except WindfallError as error:
            if isinstance(error, Unauthenticated):
                raise

    async def _get_caller(self, service: str, metadata: Metadata, seconds: float) -> Any:
        ask = self._method(_GET_CALLER, self._address_of(service), Pings.FEW)
        try:
            return await ask(admin_pb2.GetCallerRequest(), timeout=seconds, metadata=metadata)
        except grpc.RpcError as failure:
            raise _to_error(failure) from None

    async def call(
        self, method: MethodDescriptor, request: Any, metadata: Metadata, seconds: float | None
    ) -> Any:
        if (service := _service_for(method, request)) == "admin" and len(self._admin_choices) > 1:
            service, _ = await self.find_admin(metadata)
        try:
            return await self._start(service, method, request, metadata, seconds or self._timeout)
        except grpc.RpcError as failure:
            raise _to_error(failure) from None

    async def follow(
        self, method: MethodDescriptor, request: Any, metadata: Metadata, seconds: float | None
    ) -> AsyncGenerator[Any, None]:
        if self._is_stopping:
            raise Unavailable(_STOPPING)
        self._streams.add(responses := self._start(_service_of(method), method, request, metadata, seconds))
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
        self, service: str, method: MethodDescriptor, request: Any, metadata: Metadata, seconds: float | None
    ) -> Any:
        address = self._address_of(service)
        pings = Pings.UNLIMITED if may_last_long(seconds) else Pings.FEW
        return self._method(method, address, pings)(request, timeout=seconds, metadata=metadata)

    def _address_of(self, service: str) -> str:
        if not (service == "admin" or self._target.knows(service)):
            raise Unavailable(f"the gateway has no address for the {service} service")
        return self._address(service)


def _service_for(method: MethodDescriptor, request: Any) -> str:
    # An admin call names the service that it is for. Any process can say that it runs no such service.
    return named if (named := getattr(request, "service", "")) in NAMES else _service_of(method)


def _service_of(method: MethodDescriptor) -> str:
    return method.full_name.split(".")[2]


def _to_error(failure: Any) -> WindfallError:
    """gRPC's own words for an outage name internal addresses, so they are left out."""
    error = from_status(failure, "the service")
    is_ours = any(name == DETAILS_HEADER for name, _ in failure.trailing_metadata() or ())
    return type(error)() if isinstance(error, Transient) and not is_ours else error

"""Channels, deadlines and retries."""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias, TypeVar

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from windfall.client.target import Target
from windfall.errors import InvalidArgument
from windfall.telemetry import traces
from windfall.values import id_problem
from windfall.wire import ORIGIN_HEADER, TOKEN_HEADER, from_status

if TYPE_CHECKING:
    from windfall.settings import Credentials

_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # or http_proxy would take even loopback calls
    ("grpc.per_rpc_retry_buffer_size", 4 * 2**20),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.max_receive_message_length", 64 * 2**20),
]


Token: TypeAlias = str | Callable[[], str]


def _service_config(attempts: int) -> str:
    # Every write is idempotent, so any call can be retried. Other codes are answers, or ask for less load.
    retries = {
        "maxAttempts": attempts,
        "initialBackoff": "0.1s",
        "maxBackoff": "1s",
        "backoffMultiplier": 2,
        "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],  # CANCELLED: shed from a server's queue
    }
    methods = [{"name": [{}], "retryPolicy": retries}] if attempts > 1 else []
    return json.dumps({"loadBalancingConfig": [{"round_robin": {}}], "methodConfig": methods})


class Tls(NamedTuple):
    """PEM files. With no `ca`, the machine's own authorities are trusted. The others are for mutual TLS."""

    ca: Path | str | None = None
    cert: Path | str | None = None
    key: Path | str | None = None

    @classmethod
    def of(cls, given: "Credentials") -> Self | None:
        files = given.tls_ca, given.tls_cert, given.tls_key
        return cls(*files) if given.tls or any(files) else None

    def credentials(self) -> grpc.ChannelCredentials:
        ca, cert, key = (Path(path).read_bytes() if path else None for path in self)
        return grpc.ssl_channel_credentials(ca, key, cert)


class _Transport:
    _grpc: Any

    def __init__(
        self, target: str, origin: str, timeout: float, attempts: int, token: Token, tls: Tls | None
    ) -> None:
        if origin and (id_problem(origin) or not origin.isascii()):
            raise InvalidArgument(field="origin", problem="must be 1 to 128 printable ASCII characters")
        if isinstance(token, str) and not re.fullmatch(r"[\w.=-]*", token.strip(), re.ASCII):
            raise InvalidArgument(field="token", problem="must be a bare JWT")
        self._target = Target(target)
        self._origin, self._timeout, self._token = origin, timeout, token
        self._tls = tls.credentials() if tls else None
        self._channel_options = [*_OPTIONS, ("grpc.service_config", _service_config(attempts))]
        self._channels: dict[str, Any] = {}
        self._methods: dict[tuple[MethodDescriptor, str], tuple[Any, str]] = {}

    def _open(self, address: str) -> Any:
        if self._tls is None:
            return self._grpc.insecure_channel(address, self._channel_options)
        # When replicas are listed by address, each one's certificate must name the first address.
        name = ("grpc.default_authority", address.removeprefix("ipv4:").partition(",")[0])
        return self._grpc.secure_channel(address, self._tls, [*self._channel_options, name])

    def _options(self) -> dict[str, Any]:
        token = (self._token() if callable(self._token) else self._token).strip()
        headers = {
            ORIGIN_HEADER: self._origin,
            TOKEN_HEADER: token and f"Bearer {token}",
            traces.HEADER: traces.traceparent(),
        }
        return {"timeout": self._timeout, "metadata": tuple(each for each in headers.items() if each[1])}

    def _method(self, method: MethodDescriptor, request: Any) -> tuple[Any, str]:
        key = method, getattr(request, "service", "")  # an admin call names the service that it is for
        if key not in self._methods:
            service = method.containing_service.full_name
            address = self._target.address(key[1] or service.split(".")[2])
            if address not in self._channels:
                self._channels[address] = self._open(address)
            channel = self._channels[address]
            call = (channel.unary_stream if method.server_streaming else channel.unary_unary)(
                f"/{service}/{method.name}",
                GetMessageClass(method.input_type).SerializeToString,
                GetMessageClass(method.output_type).FromString,
            )
            self._methods[key] = call, address
        return self._methods[key]


class SyncTransport(_Transport):
    _grpc = grpc

    def send(self, method: MethodDescriptor, request: Any) -> Any:
        call, address = self._method(method, request)
        try:
            return call(request, **self._options())
        except grpc.RpcError as failure:
            raise from_status(failure, address) from None

    def pages(self, method: MethodDescriptor, request: Any, field: str) -> Iterator[Any]:
        while True:
            page = self.send(method, request)
            yield from getattr(page, field)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def stream(self, method: MethodDescriptor, request: Any) -> Iterator[Any]:
        call, address = self._method(method, request)
        responses = call(request, **self._options() | {"timeout": None})
        try:
            yield from responses
        except grpc.RpcError as failure:
            raise from_status(failure, address) from None
        finally:
            responses.cancel()

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()


class AsyncTransport(_Transport):
    _grpc = grpc.aio

    async def send(self, method: MethodDescriptor, request: Any) -> Any:
        call, address = self._method(method, request)
        try:
            return await call(request, **self._options())
        except grpc.RpcError as failure:
            raise from_status(failure, address) from None

    async def pages(self, method: MethodDescriptor, request: Any, field: str) -> AsyncIterator[Any]:
        while True:
            page = await self.send(method, request)
            for item in getattr(page, field):
                yield item
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def stream(self, method: MethodDescriptor, request: Any) -> AsyncIterator[Any]:
        call, address = self._method(method, request)
        responses = call(request, **self._options() | {"timeout": None})
        try:
            async for response in responses:
                yield response
        except grpc.RpcError as failure:
            raise from_status(failure, address) from None
        finally:
            responses.cancel()

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()


Mode = TypeVar("Mode", SyncTransport, AsyncTransport)

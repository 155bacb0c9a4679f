"""The client with which an endpoint calls the suite: as its caller, and only while that caller waits."""

from functools import cache
from threading import Lock
from typing import Any, cast

from google.protobuf.descriptor import MethodDescriptor

from windfall.cli.connecting import is_write
from windfall.client import Client, Tls
from windfall.client.transport import SyncTransport
from windfall.errors import Unavailable
from windfall.gateway.upstream import Metadata


class _CallersTransport(SyncTransport):
    def act_for(self, metadata: Metadata, admin_service: str) -> None:
        address_of = self._target.address
        self._address = cache(lambda service: address_of(admin_service if service == "admin" else service))
        self._metadata, self._has_written, self._lock = metadata, False, Lock()

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"metadata": self._metadata}

    def send(self, method: MethodDescriptor, request: Any) -> Any:
        with self._lock:
            self.require_caller()
            self._has_written |= is_write(method, request)
        return super().send(method, request)

    def require_caller(self) -> None:
        if self._closed:
            raise Unavailable

    def abandon(self) -> None:
        with self._lock:
            if self._has_written:
                return
            self._closed = True
        for channel in list(self._channels.values()):  # the endpoint's thread may be adding one
            channel.close()


class CallersClient(Client):
    _transport_class = _CallersTransport

    def __init__(
        self, target: str, tls: Tls | None, timeout_seconds: float, metadata: Metadata, admin_service: str
    ) -> None:
        super().__init__(target, timeout=timeout_seconds, attempts=2, tls=tls)
        self._calls = cast(_CallersTransport, self._transport)
        self._calls.act_for(metadata, admin_service)

    def abandon(self) -> None:
        """End its calls, unless it has begun to write: a closed tab must not leave a file half applied."""
        self._calls.abandon()

    def require_caller(self) -> None:
        """For long work that makes no call. Raises if it has been abandoned."""
        self._calls.require_caller()

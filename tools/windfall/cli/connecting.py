"""How commands reach a suite."""

import getpass
from contextlib import suppress
from typing import Any

from google.protobuf.descriptor import MethodDescriptor

from windfall.cli.repeating import writes
from windfall.client import DEFAULT_TIMEOUT_SECONDS, Client, Tls
from windfall.client.transport import SyncTransport
from windfall.settings import Credentials
from windfall.values import MAX_ID_LENGTH
from windfall.wire import ACTOR_HEADER, has_side_effects


class _RecordingTransport(SyncTransport):
    """Notes each write, so that a command that ends early can say how to repeat it."""

    def _options(self) -> dict[str, Any]:
        # The name is not sent as the origin, which is part of a request's idempotency key.
        options = super()._options()
        if name := operator():
            options["metadata"] += ((ACTOR_HEADER, name),)
        return options

    def send(self, method: MethodDescriptor, request: Any) -> Any:
        if not is_write(method, request):
            return super().send(method, request)
        with writes.sending(request):
            return super().send(method, request)


class _RecordingClient(Client):
    _transport_class = _RecordingTransport


def connect(target: str, timeout: float = DEFAULT_TIMEOUT_SECONDS, origin: str = "") -> Client:
    credentials = Credentials()
    return _RecordingClient(
        target, origin=origin, timeout=timeout, token=credentials.token, tls=Tls.of(credentials)
    )


def is_write(method: MethodDescriptor, request: Any) -> bool:
    return has_side_effects(method) and not getattr(request, "validate_only", False)


def operator() -> str:
    """The login name. A change is recorded under it when there is no token."""
    with suppress(OSError, KeyError):
        return ascii(getpass.getuser())[1:-1][:MAX_ID_LENGTH].strip()
    return ""

"""The client with which one service calls another.

A peer's error is about our call, and not about our caller's request: it was our token that it refused, or our
field. It also knows nothing of what we have already written. So only a peer's answers keep their class, and
any other error becomes Unavailable. A saga then tries again later, and never compensates for it.
"""

import asyncio
import logging
from typing import Any, cast
from urllib.parse import quote

from google.protobuf.descriptor import MethodDescriptor

from windfall.client import AsyncClient
from windfall.client.keepalive import HEALTH_CHECK
from windfall.client.transport import AsyncTransport
from windfall.concurrency import current_caller
from windfall.errors import (
    ATTEMPT_ERRORS,
    DeadlineExceeded,
    Internal,
    NotFound,
    Overloaded,
    Refusal,
    RequestIdReused,
    Unavailable,
    WindfallError,
    unknown_outcome,
)
from windfall.wire import CALLER_HEADER, has_side_effects

log = logging.getLogger(__name__)

# A service's other writes name only what it knows to exist, so their NOT_FOUND is a fault.
_WRITES_THAT_LOOK_UP = {"GrantDraws", "VoidWin"}


class _PeerTransport(AsyncTransport):
    def _options(self) -> dict[str, Any]:
        options = super()._options()
        if caller := current_caller.get().name:
            options["metadata"] += ((CALLER_HEADER, quote(caller, errors="replace")),)
        return options

    async def send(self, method: MethodDescriptor, request: Any) -> Any:
        try:
            return await super().send(method, request)
        except (Unavailable, DeadlineExceeded, Internal):
            raise
        except WindfallError as error:
            if _is_answer(method, error):
                raise
            if not isinstance(error, Overloaded):
                log.error("%s turned away our call: %s: %s", method.full_name, error.reason, error)
            raise unknown_outcome(error, f"Windfall's own call to {method.name}") from error

    async def check_health(self) -> None:
        checks = (channel.unary_unary(HEALTH_CHECK) for channel in self._channels.values())
        await asyncio.gather(*(check(b"", timeout=self._timeout) for check in checks), return_exceptions=True)


class Peers(AsyncClient):
    _transport_class = _PeerTransport

    async def keep_alive(self) -> bool:
        """A worker. Only a connection with a call on it is pinged, so this makes one to each peer in turn.
        Without it, a request would wait for every quiet service on its way to find a frozen replica."""
        await cast(_PeerTransport, self._transport).check_health()
        return False


def _is_answer(method: MethodDescriptor, error: WindfallError) -> bool:
    if isinstance(error, NotFound):  # with no kind, it is from a proxy
        return "kind" in error.metadata and (
            method.name in _WRITES_THAT_LOOK_UP or not has_side_effects(method)
        )
    return isinstance(error, Refusal) and not isinstance(error, (*ATTEMPT_ERRORS, RequestIdReused))

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias

from windfall.rpc.fields import Fields
from windfall.store import IdempotencyKey, digest
from windfall.values import is_ours

Send: TypeAlias = Callable[[bytes], Awaitable[None]]
"""Sends a stream's next response, already serialized."""


class Call(NamedTuple):
    """Who is calling."""

    origin: str
    roles: frozenset[str] = frozenset({"admin", "service"})  # what anyone is, while there are no keys
    user_id: str = ""  # set if the caller is that user, and can act for no other

    @property
    def is_internal(self) -> bool:
        """One of our services calls only for a request that it has already accepted."""
        return is_ours(self.origin)

    def idempotency_key(self, given: Fields, *parameters: object) -> IdempotencyKey:
        """The request's identity. `parameters` are all that a retry must repeat, with defaults filled in."""
        return IdempotencyKey(self.origin, given.id("request_id"), digest(*parameters))

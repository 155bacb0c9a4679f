"""What a handler knows about its caller."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias

from windfall.fields import Fields
from windfall.store import IdempotencyKey, Operator, digest
from windfall.values import is_ours

Send: TypeAlias = Callable[[bytes], Awaitable[None]]
"""Sends a stream's next response, already serialized."""


class Call(NamedTuple):
    """Who is calling."""

    origin: str
    roles: frozenset[str] = frozenset({"admin", "service"})  # the default when there are no keys
    user_id: str = ""  # set for the user role, which can act only as this user
    claimed_actor: str = ""  # with no keys, the name that the caller gives for the operators' log
    segments: frozenset[str] = frozenset()  # those that a user's token names

    @property
    def is_operator(self) -> bool:
        return not self.roles.isdisjoint(("admin", "fulfilment"))

    @property
    def actor(self) -> str:
        return self.claimed_actor or self.origin

    def operator(self, fields: Fields, *, needs_reason: bool = False) -> Operator:
        """For the operators' log. The request has a `reason`."""
        reason = fields.text("reason")
        if needs_reason and not reason.strip():
            raise fields.invalid("reason", "is required")
        return Operator(self.actor, reason)

    @property
    def is_internal(self) -> bool:
        """Whether another Windfall service is calling, for a request that it has already accepted."""
        return is_ours(self.origin)

    @property
    def caller(self) -> str:
        """Whose share of the capacity the call uses. A user and an origin of one name have one each."""
        return f"user {self.user_id}" if self.user_id else f"origin {self.origin}"

    def idempotency_key(self, fields: Fields, *parameters: object) -> IdempotencyKey:
        """`parameters` are all the values that a retry must repeat, with their defaults filled in."""
        return IdempotencyKey(self.origin, fields.id("request_id"), digest(*parameters))

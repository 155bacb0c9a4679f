"""Authentication and authorization, from the access options in the protos."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from cachetools import FIFOCache
from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.message import Message

from windfall.api.access.v1 import access_pb2
from windfall.errors import InvalidArgument, PermissionDenied, Unauthenticated
from windfall.rpc.call import Call
from windfall.tokens import Keys
from windfall.values import id_problem
from windfall.wire import ACTOR_HEADER, ORIGIN_HEADER, TOKEN_HEADER

MAX_CACHED_TOKENS = 50_000
RECHECK_SECONDS = 60  # since the issuer may withdraw the key that signed a cached token


def roles_of(method: MethodDescriptor) -> frozenset[str]:
    options: Any = method.GetOptions()
    declared = options.Extensions[access_pb2.access].roles
    return frozenset(access_pb2.Role.Name(role).removeprefix("ROLE_").lower() for role in declared)


class Authenticator:
    """Identifies a caller by their token. With no keys, anyone may call, and names their own origin."""

    def __init__(self, keys: Keys, check_clock: Callable[[], None] = lambda: None) -> None:
        self._keys = keys or None
        self._check_clock = check_clock
        self._cache: FIFOCache[str, tuple[Call, float, float]] = FIFOCache(MAX_CACHED_TOKENS)

    async def admit(self, headers: Mapping[str, str], allowed: frozenset[str]) -> Call:
        self._check_clock()  # first, or a clock that is fast would take good tokens for expired ones
        if self._keys is None:
            return Call(_name_in(headers, ORIGIN_HEADER), claimed_actor=_name_in(headers, ACTOR_HEADER))
        header = headers.get(TOKEN_HEADER, "")
        now, cached = time.time(), self._cache.get(header)
        if cached is None or cached[2] <= now:
            cached = self._cache[header] = *await _authenticate(self._keys, header), now + RECHECK_SECONDS
        call, expires, _ = cached
        if expires <= now:
            raise Unauthenticated(why="it has expired")
        if allowed.isdisjoint(call.roles):
            raise PermissionDenied(why=f"this call is for the roles: {', '.join(sorted(allowed)) or 'none'}")
        return call


def _name_in(headers: Mapping[str, str], header: str) -> str:
    name = headers.get(header)
    if name is not None and (problem := id_problem(name)):
        raise InvalidArgument(field=header, problem=problem)
    return name or ""


async def _authenticate(keys: Keys, header: str) -> tuple[Call, float]:
    scheme, _, token = header.partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated(why="send one as `authorization: Bearer TOKEN`")
    subject, roles, expires, segments = await keys.check(token.strip())
    # All users share the empty origin. Their request ids can't collide, as each is scoped to its user.
    return Call("", roles, subject, segments=segments) if "user" in roles else Call(subject, roles), expires


class UserRules:
    """What a user may put in a request of one type, as its fields declare with the `field_access` option."""

    def __init__(self, message: Descriptor) -> None:
        self.acting_user = _fields_marked(message, access_pb2.FIELD_ACCESS_ACTING_USER)
        self.not_for_users = _fields_marked(message, access_pb2.FIELD_ACCESS_NOT_FOR_USERS)
        self.nested = {  # such as the `requests` of a Batch call
            field.name: rules
            for field in message.fields
            if field.message_type and (rules := UserRules(field.message_type))
        }

    def __bool__(self) -> bool:
        return bool(self.acting_user or self.not_for_users or self.nested)

    def enforce(self, request: Message, user_id: str) -> None:
        """Refuse a request that acts for another user, or that sets a field which is not for users."""
        for field, value in request.ListFields():
            if field.name in self.not_for_users:
                raise PermissionDenied(why=f"a user can't set {field.name}")
            if field.name in self.acting_user and value != user_id:
                raise PermissionDenied(why=f"a user's {field.name} must be their token's subject")
            if field.name in self.nested:
                for each in value if field.is_repeated else [value]:
                    self.nested[field.name].enforce(each, user_id)


def _fields_marked(message: Descriptor, access: access_pb2.FieldAccess.ValueType) -> frozenset[str]:
    options: dict[str, Any] = {field.name: field.GetOptions() for field in message.fields}
    return frozenset(name for name in options if options[name].Extensions[access_pb2.field_access] == access)

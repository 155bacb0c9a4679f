"""Who is calling, and whether they may."""

import time
from collections.abc import Mapping
from typing import Any

from cachetools import FIFOCache
from google.protobuf.descriptor import MethodDescriptor

from windfall.api.access.v1 import access_pb2
from windfall.errors import InvalidArgument, PermissionDenied, Unauthenticated
from windfall.rpc.call import Call
from windfall.tokens import Keys
from windfall.values import id_problem
from windfall.wire import ORIGIN_HEADER, TOKEN_HEADER

MOST_TOKENS = 50_000

# What a user's own app has no standing to say.
_NOT_FOR_USERS = frozenset({"company_id", "funder_id", "funder_company_id", "scope_id", "source"})


def roles_of(method: MethodDescriptor) -> frozenset[str]:
    options: Any = method.GetOptions()
    declared = options.Extensions[access_pb2.access].roles
    return frozenset(access_pb2.Role.Name(role).removeprefix("ROLE_").lower() for role in declared)


class Authenticator:
    """With no keys, everyone may do everything, and says who they are."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys or None
        self._checked: FIFOCache[str, tuple[Call, float]] = FIFOCache(MOST_TOKENS)

    def admit(self, headers: Mapping[str, str], allowed: frozenset[str]) -> Call:
        if self._keys is None:
            origin = headers.get(ORIGIN_HEADER)
            if origin is not None and (problem := id_problem(origin)):
                raise InvalidArgument(field=ORIGIN_HEADER, problem=problem)
            return Call(origin or "")
        header = headers.get(TOKEN_HEADER, "")
        try:
            call, expires = self._checked[header]
        except KeyError:
            call, expires = self._checked[header] = _check(self._keys, header)
        if expires <= time.time():
            raise Unauthenticated(why="it has expired")
        if allowed.isdisjoint(call.roles):
            raise PermissionDenied(why=f"this call is for the roles: {', '.join(sorted(allowed)) or 'none'}")
        return call


def _check(keys: Keys, header: str) -> tuple[Call, float]:
    scheme, _, token = header.partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthenticated(why="send one as `authorization: Bearer TOKEN`")
    subject, roles, expires = keys.check(token.strip())
    # Users share one origin, which no system has: their request ids are scoped to each of them anyway.
    return Call("", roles, subject) if "user" in roles else Call(subject, roles), expires


def confine(request: Any, user_id: str) -> None:
    """A user acts only as themself."""
    for field, value in request.ListFields():
        if field.name == "requests":
            for each in value:
                confine(each, user_id)
        elif field.name in ("user_id", "sender_id") and value != user_id:
            raise PermissionDenied(why=f"a user's {field.name} must be their token's subject")
        elif field.name in _NOT_FOR_USERS or (field.name == "campaign" and hasattr(request, "request_id")):
            raise PermissionDenied(why=f"a user can't set {field.name}")

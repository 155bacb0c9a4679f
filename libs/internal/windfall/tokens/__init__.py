"""Signing and verifying JWTs."""

import time
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import jwt
from cachetools.func import ttl_cache

from windfall.errors import Unauthenticated
from windfall.settings import CannotStart, Settings
from windfall.tokens.jwks import KeySet
from windfall.tokens.pem import Key, read_key_pair, read_public_key
from windfall.values import id_problem, is_ours

ROLES = ("user", "service", "support", "admin", "fulfilment", "internal")
SKEW_SECONDS = 30  # allowed for an issuer whose clock is ahead, but never added to an expiry
INTERNAL_TOKEN_SECONDS = 3600


class Principal(NamedTuple):
    """Whom a token stands for."""

    subject: str
    roles: frozenset[str]
    expires: float
    segments: frozenset[str] = frozenset()

    def problem(self) -> str | None:
        if problem := id_problem(self.subject):
            return f"its subject {problem}"
        if not self.roles or not self.roles.issubset(ROLES):
            return f"its role must be among {', '.join(ROLES)}"
        if len(self.roles) > 1 and self.roles & {"user", "internal"}:
            return "the roles user and internal go with no other"
        if "user" not in self.roles and is_ours(self.subject) != ("internal" in self.roles):
            return "subjects that start with `windfall.` are for the internal role, which has no others"
        return None


class Keys:
    """The suite's own keys, which grant any role, and those of outside issuers, which settings can limit."""

    def __init__(self, settings: Settings) -> None:
        self._audience, self._role_claim = settings.jwt_audience, settings.jwt_role_claim
        self._segment_claim = settings.jwt_segment_claim
        self._own = [Key(secret, "HS256") for secret in settings.jwt_secrets]
        self._signer = next(iter(self._own), None)
        if settings.jwt_private_key:
            self._signer, public = read_key_pair(settings.jwt_private_key)
            self._own.append(public)
        self._own += map(read_public_key, settings.jwt_own_public_keys)
        self._outside = [read_public_key(path) for path in settings.jwt_public_keys]
        self._key_set = KeySet(settings.jwks_url) if settings.jwks_url else None
        self._issuers = settings.jwt_issuer or None
        self._outside_roles = frozenset(settings.jwt_issuer_roles or ROLES)
        if not self._outside_roles.issubset(ROLES):
            raise CannotStart(f"WINDFALL_JWT_ISSUER_ROLES must list roles among {', '.join(ROLES)}")

    def __bool__(self) -> bool:
        return bool(self._own or self._outside or self._key_set)

    def sign(
        self, subject: str, roles: Collection[str], seconds: float, segments: Collection[str] = ()
    ) -> str:
        if self._signer is None:
            raise CannotStart("to make tokens, set WINDFALL_JWT_SECRETS or WINDFALL_JWT_PRIVATE_KEY")
        principal = Principal(subject, frozenset(roles), int(time.time() + seconds))
        if problem := principal.problem():
            raise CannotStart(f"can't make that token: {problem}")
        claims = {"sub": subject, "role": sorted(roles), "aud": self._audience, "exp": principal.expires}
        return jwt.encode(claims | ({"segments": sorted(segments)} if segments else {}), *self._signer)

    def own_token(self, origin: str) -> Callable[[], str]:
        """A service's token, renewed long before it expires."""
        token = ttl_cache(1, INTERNAL_TOKEN_SECONDS / 2)(
            lambda: self.sign(origin, ["internal"], INTERNAL_TOKEN_SECONDS)
        )
        token()  # a service that can't make one must not start
        return token

    async def check(self, token: str) -> Principal:
        try:
            principal = await self._read(token)
        except jwt.DecodeError:
            raise Unauthenticated(why="it is not a JWT") from None
        except jwt.InvalidTokenError as error:
            raise Unauthenticated(why=error) from None
        if problem := principal.problem():
            raise Unauthenticated(why=problem)
        return principal

    async def _read(self, token: str) -> Principal:
        if claims := self._verify(token, self._own):
            if "role" in claims:
                return _principal(claims, "role", "segments", ROLES)
            return self._as_issued(claims, ROLES)
        if claims := self._verify(token, self._outside, self._issuers):
            return self._as_issued(claims, self._outside_roles)
        header = jwt.get_unverified_header(token)
        if self._key_set and header.get("alg") != "HS256":
            keys = await self._key_set.find(header.get("kid"))
            if claims := self._verify(token, keys, self._issuers):
                return self._as_issued(claims, self._outside_roles - {"internal"})
        raise Unauthenticated(why="no trusted key signed it")

    def _as_issued(self, claims: dict[str, Any], allowed: Collection[str]) -> Principal:
        """Reads a token that has its claims where the settings say."""
        return _principal(claims, self._role_claim, self._segment_claim, allowed)

    def _verify(
        self, token: str, keys: Iterable[Key], issuers: Collection[str] | None = None
    ) -> dict[str, Any]:
        """The token's claims, or none if none of these keys signed it."""
        options: Any = {"require": ["exp", "sub"]}
        for key, algorithm in keys:
            try:
                return jwt.decode(
                    token,
                    key,
                    [algorithm],
                    options,
                    audience=self._audience,
                    issuer=issuers,
                    leeway=SKEW_SECONDS,
                )
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
                continue
        return {}


def _principal(
    claims: dict[str, Any], role_claim: str, segment_claim: str, allowed: Collection[str]
) -> Principal:
    named = _claim_at(claims, role_claim)
    if not isinstance(named, str | list):
        raise Unauthenticated(why=f"it has no claim {role_claim} that lists its roles")
    # Issuers add roles of their own, such as offline_access.
    roles = _names_in(named).intersection(allowed)
    if not roles:
        listed = ", ".join(role for role in ROLES if role in allowed)
        raise Unauthenticated(why=f"its {role_claim} has none of the roles that its key may grant: {listed}")
    return Principal(claims["sub"], roles, float(claims["exp"]), _names_in(_claim_at(claims, segment_claim)))


def _names_in(claim: object) -> frozenset[str]:
    """A claim lists names, or has them in one text with spaces between."""
    names = claim.split() if isinstance(claim, str) else claim if isinstance(claim, list) else ()
    return frozenset(name for name in names if isinstance(name, str))


def _claim_at(claims: object, path: str) -> object:
    """Follows a path of names with dots between. A name may have dots too, as a URL does."""
    if not isinstance(claims, dict):
        return None
    if path in claims:
        return claims[path]
    inner = (_claim_at(claims[name], path[len(name) + 1 :]) for name in claims if path.startswith(f"{name}."))
    return next((found for found in inner if found is not None), None)

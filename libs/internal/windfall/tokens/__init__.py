"""Signing and verifying JWTs. A key's type fixes its algorithm, whatever a token's header says."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import jwt
from cachetools.func import ttl_cache
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key

from windfall.errors import Unauthenticated
from windfall.settings import CannotStart, Settings
from windfall.values import id_problem, is_ours

ROLES = ("user", "service", "support", "admin", "internal")
SKEW_SECONDS = 30  # allowed for an issuer whose clock is ahead, but never added to an expiry
INTERNAL_TOKEN_SECONDS = 3600


class Principal(NamedTuple):
    """Whom a token stands for."""

    subject: str
    roles: frozenset[str]
    expires: float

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


class _Key(NamedTuple):
    material: Any
    algorithm: str


class Keys:
    def __init__(self, settings: Settings) -> None:
        self._audience = settings.jwt_audience
        self._trusted = [_Key(secret, "HS256") for secret in settings.jwt_secrets]
        self._signer = next(iter(self._trusted), None)
        if path := settings.jwt_private_key:
            private = _load(path, lambda pem: load_pem_private_key(pem, None))
            self._trusted.append(_public(private.public_key(), path))
            self._signer = _Key(private, self._trusted[-1].algorithm)
        self._trusted += [
            _public(_load(Path(each), load_pem_public_key), each) for each in settings.jwt_public_keys
        ]

    def __bool__(self) -> bool:
        return bool(self._trusted)

    def sign(self, subject: str, roles: Collection[str], seconds: float) -> str:
        if self._signer is None:
            raise CannotStart("to make tokens, set WINDFALL_JWT_SECRETS or WINDFALL_JWT_PRIVATE_KEY")
        principal = Principal(subject, frozenset(roles), int(time.time() + seconds))
        if problem := principal.problem():
            raise CannotStart(f"can't make that token: {problem}")
        claims = {"sub": subject, "role": sorted(roles), "aud": self._audience, "exp": principal.expires}
        return jwt.encode(claims, *self._signer)

    def own_token(self, origin: str) -> Callable[[], str]:
        """A service's token, renewed long before it expires."""
        token = ttl_cache(1, INTERNAL_TOKEN_SECONDS / 2)(
            lambda: self.sign(origin, ["internal"], INTERNAL_TOKEN_SECONDS)
        )
        token()  # a service that can't make one must not start
        return token

    def check(self, token: str) -> Principal:
        claims = self._claims(token)
        roles = claims["role"] if isinstance(claims["role"], list) else [claims["role"]]
        principal = Principal(claims["sub"], frozenset(map(str, roles)), float(claims["exp"]))
        if problem := principal.problem():
            raise Unauthenticated(why=problem)
        return principal

    def _claims(self, token: str) -> dict[str, Any]:
        for key, algorithm in self._trusted:
            try:
                options: Any = {"require": ["exp", "sub", "role"]}
                return jwt.decode(
                    token, key, [algorithm], options, audience=self._audience, leeway=SKEW_SECONDS
                )
            except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
                continue
            except jwt.DecodeError:
                raise Unauthenticated(why="it is not a JWT") from None
            except jwt.InvalidTokenError as error:
                raise Unauthenticated(why=error) from None
        raise Unauthenticated(why="no trusted key signed it")


def _load(path: Path, parse: Callable[[bytes], Any]) -> Any:
    try:
        return parse(path.read_bytes())
    except (ValueError, TypeError):
        raise CannotStart(f"{path} is not a key of that kind in PEM, with no password") from None


def _public(key: Any, path: object) -> _Key:
    if isinstance(key, rsa.RSAPublicKey) and key.key_size >= 2048:
        return _Key(key, "RS256")
    if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1):
        return _Key(key, "ES256")
    if isinstance(key, ed25519.Ed25519PublicKey):
        return _Key(key, "EdDSA")
    raise CannotStart(f"{path} must be an RSA key of 2,048 bits or more, a P-256 key or an Ed25519 key")

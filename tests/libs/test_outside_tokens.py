"""Tokens from identity providers, in the shapes that they issue."""

import asyncio
import json
import time
from functools import cache

import jwt
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from jwt.algorithms import ECAlgorithm, HMACAlgorithm, RSAAlgorithm

from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, certificates
from tests.harness.packets import send
from tests.harness.receiver import Answer
from windfall.client import Client
from windfall.errors import PermissionDenied, Unauthenticated, Unavailable
from windfall.rpc import access
from windfall.settings import CannotStart, Settings
from windfall.tokens import Keys, jwks

SECRET, ISSUER = "s" * 32, "https://id.example.com/realms/shop"


@cache
def key_named(name):
    if name == "ec":
        return ec.generate_private_key(ec.SECP256R1())
    return rsa.generate_private_key(65537, 1024 if name == "short" else 2048)


def jwk(name, **more):
    kind = ECAlgorithm if name == "ec" else RSAAlgorithm
    return kind.to_jwk(key_named(name).public_key(), as_dict=True) | {"kid": name, "use": "sig"} | more


def token(name="one", key=None, algorithm="RS256", **changes):
    claims = {"sub": "shop", "role": "service", "iss": ISSUER, "aud": "windfall", "exp": time.time() + 60}
    claims = {claim: value for claim, value in (claims | changes).items() if value is not None}
    return jwt.encode(claims, key or key_named(name), algorithm, {"kid": name})


class Issuer:
    def __init__(self, receiver):
        self._receiver, self._path = receiver, receiver.new_path()
        self.fetches = receiver.calls[self._path]
        self.settings = {
            "jwks_url": f"http://{receiver.host}{self._path}",
            "jwt_issuer": ISSUER,
            "jwt_secrets": SECRET,
        }
        self.publish(jwk("one"))

    def publish(self, *keys):
        self.answer(Answer(200, json.dumps({"keys": keys}).encode()))

    def answer(self, answer):
        self._receiver.answers[self._path] = [answer]

    def keys(self, **changes):
        return Keys(Settings(**self.settings | changes))


@pytest.fixture
def issuer(receiver, monkeypatch):
    monkeypatch.setattr(jwks, "SECONDS_BETWEEN_FETCHES", 0)
    return Issuer(receiver)


@pytest.mark.parametrize(
    ("path", "claims"),
    [
        (
            "realm_access.roles",
            {"realm_access": {"roles": ["offline_access", "service", "default-roles-shop"]}},
        ),
        ("resource_access.my.app.roles", {"resource_access": {"my": {}, "my.app": {"roles": ["service"]}}}),
        (
            "https://shop.example.com/roles",
            {"https://shop.example.com/roles": ["service"], "sub": "a|1@clients"},
        ),
        ("roles", {"roles": ["Task.Read", "service", {"odd": 1}], "aud": ["windfall", "account"]}),
        ("scope", {"scope": "openid service profile"}),
    ],
    ids=["keycloak-realm", "keycloak-client", "auth0", "entra", "scope"],
)
async def test_roles_come_from_the_named_claim_and_unknown_ones_are_passed_over(issuer, path, claims):
    issuer.publish(jwk("two", use="enc", alg="RSA-OAEP"), jwk("one"))
    keys = issuer.keys(jwt_role_claim=path)
    assert (await keys.check(token(role="admin", **claims))).roles == {"service"}
    with pytest.raises(Unauthenticated, match="has no claim"):
        await keys.check(token(role="admin"))
    assert (await keys.check(keys.own_token("windfall.award")())).roles == {"internal"}


@pytest.mark.parametrize(
    ("claim", "segments"), [(["vip", 7], {"vip"}), ("vip new", {"vip", "new"}), ({}, set())]
)
async def test_segments_come_from_the_named_claim(issuer, claim, segments):
    issuer.publish(jwk("one"))
    keys = issuer.keys(jwt_segment_claim="app.groups")
    assert (
        await keys.check(token(role="user", segments=["gold"], app={"groups": claim}))
    ).segments == segments


@pytest.mark.parametrize(
    ("claims", "why"),
    [
        ({"iss": "https://id.example.com/realms/other"}, "issuer"),
        ({"iss": ISSUER[:-1]}, "issuer"),
        ({"iss": None}, "iss"),
        ({"aud": "account"}, "Audience"),
        ({"role": ["offline_access"]}, "none of the roles"),
        ({"role": "internal", "sub": "windfall.award"}, "none of the roles"),
        ({"role": "service", "sub": "windfall.award"}, "internal role"),
    ],
    ids=str,
)
async def test_a_token_that_is_not_for_us_is_refused_with_the_cause(issuer, claims, why):
    with pytest.raises(Unauthenticated, match=why):
        await issuer.keys().check(token(**claims))


@pytest.mark.filterwarnings("ignore:The RSA key is")
async def test_only_keys_that_are_safe_to_publish_count(issuer):
    published = "p" * 32
    secret = HMACAlgorithm.to_jwk(published, as_dict=True) | {"kid": "secret", "alg": "HS384"}
    issuer.publish(secret, jwk("short"), jwk("ec"), jwk("one", alg="PS256"))
    keys = issuer.keys()
    for good in (token("ec", algorithm="ES256"), token("one", algorithm="PS256")):
        assert (await keys.check(good)).subject == "shop"
    with pytest.warns(jwt.InsecureKeyLengthWarning):
        bad = [
            token("secret", published, "HS384"),
            token("short"),
            token("one"),
            token("one", key_named("two")),
        ]
    for each in bad:
        with pytest.raises(Unauthenticated, match="no trusted key"):
            await keys.check(each)


async def test_a_new_key_works_at_once_and_a_withdrawn_one_stops_even_for_a_cached_token(issuer, monkeypatch):
    monkeypatch.setattr(access, "RECHECK_SECONDS", 0)
    authenticator, old, new = access.Authenticator(issuer.keys()), token("one"), token("two")

    async def admit(text):
        return (await authenticator.admit({"authorization": f"Bearer {text}"}, frozenset({"service"}))).origin

    assert [await admit(old), await admit(old), len(issuer.fetches)] == ["shop", "shop", 1]
    issuer.publish(jwk("one"), jwk("two"))
    assert await admit(new) == await admit(old) == "shop"
    issuer.publish(jwk("two"))
    monkeypatch.setattr(jwks, "MAX_AGE_SECONDS", 0)
    with pytest.raises(Unauthenticated):
        await admit(old)


@pytest.mark.parametrize("answer", [503, Answer(200, b"<html>"), Answer(200, b'{"keys": []}')], ids=str)
async def test_while_the_issuer_is_down_known_keys_work_and_others_may_be_retried(
    issuer, monkeypatch, answer
):
    monkeypatch.setattr(jwks, "MAX_AGE_SECONDS", 0)
    keys = issuer.keys()
    await keys.check(token())
    issuer.answer(answer)
    with pytest.raises(Unavailable):
        await keys.check(token("two"))
    assert (await keys.check(token())).subject == "shop"
    issuer.publish(jwk("two"))
    assert (await keys.check(token("two"))).subject == "shop"


async def test_a_flood_of_unknown_keys_makes_one_fetch_and_few_of_them_wait(issuer, monkeypatch):
    monkeypatch.setattr(jwks, "MAX_WAITING_CALLS", 5)
    keys, flood = issuer.keys(), [token(f"made-up-{n}", key_named("two")) for n in range(20)]
    errors = await asyncio.gather(*map(keys.check, flood), return_exceptions=True)
    assert (list(map(type, errors)), len(issuer.fetches)) == ([Unauthenticated] * 5 + [Unavailable] * 15, 1)


async def test_a_certificate_is_a_key_and_the_suites_own_next_key_is_not_limited(tmp_path):
    files = certificates.issue(tmp_path)
    key, limits = pem.load_pem_private_key(files.key.read_bytes(), None), {"jwt_issuer_roles": "user"}
    outside = Keys(Settings(jwt_public_keys=str(files.cert), **limits))
    assert (await outside.check(token(key=key, role=["admin", "user"]))).roles == {"user"}
    internal = Keys(Settings(jwt_private_key=files.key)).own_token("windfall.award")()
    with pytest.raises(Unauthenticated):
        await outside.check(internal)
    for settings in (
        {"jwt_own_public_keys": str(files.cert), **limits},
        {"jwt_public_keys": str(files.cert)},
    ):
        assert (await Keys(Settings(**settings)).check(internal)).roles == {"internal"}


def test_a_misspelt_role_or_a_missing_file_stops_the_start():
    with pytest.raises(CannotStart, match="WINDFALL_JWT_ISSUER_ROLES"):
        Keys(Settings(jwt_issuer_roles="users"))
    with pytest.raises(CannotStart, match=r"can't read nowhere\.pem"):
        Keys(Settings(jwt_public_keys="nowhere.pem"))


def test_a_player_from_an_issuer_limited_to_users_plays_and_does_no_more(issuer, tmp_path):
    limits = {"jwt_role_claim": "realm_access.roles", "jwt_issuer_roles": "user"}
    settings = Settings(data=tmp_path, **issuer.settings, **limits, **TEST_SETTINGS)
    ann = token(sub="ann", role=None, realm_access={"roles": ["user", "service", "uma_authorization"]})
    with Suite(settings, names=["credit", "redpacket"]) as suite, Client(suite.target, token=ann) as client:
        assert client.redpacket.grab(packet_id=send(suite, 5, 1).id, user_id="ann").amount == 5
        with pytest.raises(PermissionDenied):
            client.credit.grant(user_id="ann", amount=1)

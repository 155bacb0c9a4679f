"""Which pages may call a suite that asks for no token. tests/extra has the same in a real browser."""

import pytest
from pydantic import ValidationError

from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.harness.http import Http, path_of
from windfall.settings import Settings

LISTED = "https://shop.example.com"


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("data"), cors_origins=[LISTED], **TEST_SETTINGS)
    with Suite(settings, names=["credit", "query"], gateway=True) as suite:
        yield suite


@pytest.fixture
def http(suite):
    return Http(suite.nodes[0].web_address)


def grant(suite, http, **headers):
    """Returns the reply, and whether it had an effect."""
    user = suite.new()
    reply = http.call("credit.Grant", {"requestId": "r", "userId": user, "amount": 1}, **headers)
    return reply, bool(suite.balance(user))


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example.com"},
        {"origin": f"{LISTED}.example.net"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1", "sec_fetch_site": "same-site"},
        {"sec_fetch_site": "cross-site"},
        {"host": "other.example.com", "origin": "http://other.example.com", "sec_fetch_site": "same-origin"},
        {"host": "localhost.example.com"},
    ],
    ids=str,
)
def test_another_sites_page_is_refused_before_its_call_is_made(suite, http, headers):
    reply, acted = grant(suite, http, **headers)
    assert (reply.status, acted) == (403, False)
    preflight = http.send("OPTIONS", path_of("credit.Grant"), **headers)
    assert preflight.status == 403
    assert not any("access-control-allow-origin" in each.headers for each in (reply, preflight))


def test_its_own_pages_and_programs_may_call(suite, http):
    for headers in (
        {},
        {"origin": f"http://{suite.nodes[0].web_address}"},
        {"sec_fetch_site": "same-origin"},
    ):
        assert grant(suite, http, **headers)[1]


def test_a_listed_origin_may_call_and_read_errors(suite, http):
    headers = {"origin": LISTED, "sec_fetch_site": "cross-site"}
    preflight = http.send("OPTIONS", path_of("credit.Grant"), **headers)
    assert preflight.status == 204 and "authorization" in preflight.headers["access-control-allow-headers"]
    (reply, acted), refusal = grant(suite, http, **headers), http.call("credit.Grant", **headers)
    assert acted and refusal.status == 400
    for each in (preflight, reply, refusal):
        assert (each.headers["access-control-allow-origin"], each.headers["vary"]) == (LISTED, "origin")
        assert "access-control-allow-credentials" not in each.headers


@pytest.mark.parametrize(
    "origin",
    ["*", "null", "shop.example.com", "https://*.example.com", "https://Shop.example.com", "htps://a.cn"]
    + [LISTED + end for end in ("/", "/game", ":443", ":")],
)
def test_an_origin_that_no_browser_would_send_is_refused(origin, monkeypatch):
    monkeypatch.setenv("WINDFALL_CORS_ORIGINS", f"{LISTED},{origin}")
    with pytest.raises(ValidationError) as refusal:
        Settings()
    assert f"WINDFALL_CORS_ORIGINS has {origin!r}" in refusal.value.errors()[0]["msg"]


def test_no_origin_is_listed_until_some_are(monkeypatch):
    assert Settings().cors_origins == ()
    monkeypatch.setenv("WINDFALL_CORS_ORIGINS", "http://localhost:5173, http://[::1]:8080,https://a.cn:8443")
    assert len(Settings().cors_origins) == 3

"""The HTTP API of a suite that asks for tokens."""

import base64
import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from google.rpc.error_details_pb2 import RetryInfo

from driver.command import ROOT
from driver.descriptors import METHODS, call
from tests.conftest import SELDOM_POLLING, TEST_SETTINGS
from tests.harness import Suite
from tests.harness.activities import Fair
from tests.harness.http import Http, enveloped, path_of
from windfall.api.credit.v1.credit_pb2 import GetBalanceRequest, GetBalanceResponse
from windfall.api.query.v1.query_pb2 import WatchWinsRequest, WatchWinsResponse
from windfall.errors import WindfallError
from windfall.rpc.access import roles_of
from windfall.settings import Settings
from windfall.tokens import Keys

BALANCE = path_of("credit.GetBalance")
INTERNAL = [rpc for rpc, method in METHODS.items() if roles_of(method) == {"internal"}]
TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    settings = TEST_SETTINGS | SELDOM_POLLING | {"jwt_secrets": ["k" * 32]}
    with Suite(Settings(data=tmp_path_factory.mktemp("data"), **settings), gateway=True) as suite:
        yield suite
        suite.assert_clean_audit()


def caller(suite, subject, *roles, **claims):
    token = Keys(suite.settings).sign(subject, roles, 3600, **claims)
    return Http(suite.nodes[0].web_address, {"authorization": f"Bearer {token}"})


@pytest.fixture(scope="module")
def http(suite):
    """The same caller as `suite.client`."""
    return caller(suite, "tests", "admin", "service")


@pytest.fixture(scope="module")
def anonymous(suite):
    return Http(suite.nodes[0].web_address)


def problem_of(reply, field="request"):
    assert (reply.code, reply.info.metadata["field"]) == ("invalid_argument", field), reply
    return reply.json["message"]


def test_json_takes_either_spelling_and_keeps_every_digit(suite, http):
    user = suite.new("张三")
    for fields in ({"userId": user, "amount": "999999999999999"}, {"user_id": user, "amount": 1}):
        assert http.call("credit.Grant", fields | {"requestId": suite.new()}).status == 200
    reply = http.call("credit.GetBalance", {"userId": user}, content_type="application/json; charset=utf-8")
    assert (reply.headers["content-type"], reply.json["balance"]) == ("application/json", str(10**15))


def test_protobuf_is_answered_in_protobuf_but_its_errors_in_json(suite, http):
    reply = http.call("credit.GetBalance", GetBalanceRequest(user_id=suite.user_with(7)), "proto")
    assert reply.headers["content-type"] == "application/proto"
    assert GetBalanceResponse.FromString(reply.body).balance == 7
    assert "is not a GetBalanceRequest" in problem_of(http.call("credit.GetBalance", b"\xff", "proto"))


def test_a_read_may_be_a_get_in_each_encoding(suite, http):
    request = GetBalanceRequest(user_id=suite.user_with(7))
    text = json.dumps({"userId": request.user_id})
    packed = base64.urlsafe_b64encode(gzip.compress(text.encode()))
    for query in (
        {"message": text},
        {"message": packed, "base64": 1, "compression": "gzip", "connect": "v1"},
    ):
        reply = http.get("credit.GetBalance", encoding="json", unknown="ignored", **query)
        assert (reply.json["balance"], reply.headers["cache-control"]) == ("7", "no-store")
    unpadded = base64.urlsafe_b64encode(request.SerializeToString()).rstrip(b"=")
    reply = http.get("credit.GetBalance", encoding="proto", base64=1, message=unpadded)
    assert GetBalanceResponse.FromString(reply.body).balance == 7
    assert "is required" in problem_of(http.get("credit.GetBalance"), "message")
    assert "base64" in problem_of(http.get("credit.GetBalance", base64=1, message="a"), "message")


def test_a_write_is_never_a_get(suite, http):
    user = suite.new()
    reply = http.get("credit.Grant", message=json.dumps({"requestId": "r", "userId": user, "amount": 1}))
    assert (reply.status, reply.code, reply.headers["allow"]) == (405, "unimplemented", "POST")
    assert suite.balance(user) == 0


@pytest.mark.parametrize(
    ("headers", "status", "words"),
    [
        ({"content_type": "text/plain"}, 415, "application/json"),
        ({"content_type": "application/x-www-form-urlencoded"}, 415, "application/json"),
        ({"content_type": "application/connect+json"}, 415, "application/json"),
        ({"content_encoding": "br"}, 501, "gzip or identity"),
        ({"content_encoding": "gzip"}, 400, "not in gzip"),
        ({"connect_protocol_version": "2"}, 400, "must be 1"),
        *(({"connect_timeout_ms": text}, 400, "positive") for text in ("0", "-1", "1s", "1" * 11)),
        ({"windfall_origin": "é"}, 400, "ASCII"),
        ({"authorization": "x" * 8000}, 400, "longer than"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_header_that_cannot_be_served_is_named(http, headers, status, words):
    reply = http.call("credit.GetBalance", {"userId": "ann"}, **headers)
    assert reply.status == status and words in reply.json["message"]


def test_both_ways_may_be_in_gzip(suite, http):
    fair = Fair(suite, draws=100)
    user = fair.player()
    request = json.dumps({"requestId": "r", "userId": user, "activityId": fair.id, "count": 100}).encode()
    reply = http.call(
        "activity.Draw", gzip.compress(request), content_encoding="gzip", accept_encoding="gzip"
    )
    assert reply.headers["content-encoding"] == "gzip"
    results = json.loads(gzip.decompress(reply.body))["results"]
    assert len(results) == 100 and http.call("activity.Draw", request).json["results"] == results
    assert "whole" in problem_of(
        http.call("activity.Draw", gzip.compress(request)[:-9], content_encoding="gzip")
    )


ABSURD = {
    "nothing": (lambda: b"", "Expecting value"),
    "a list": (lambda: b"[]", "must be a JSON object"),
    "not UTF-8": (lambda: b'{"requests": [{"userId": "\xff"}]}', "utf-8"),
    "a mistyped field": (lambda: b'{"requests": [{"user": "ann"}]}', 'no field named "user"'),
    "a lone surrogate": (lambda: rb'{"requests": [{"userId": "\ud800"}]}', "surrogate"),
    "one in a name": (lambda: rb'{"\ud800": 1}', "is not a BatchDrawRequest"),
    "NaN": (lambda: b'{"requests": [{"count": NaN}]}', "NaN is not JSON"),
    "an overflow": (lambda: b'{"requests": [{"count": 1e999}]}', "count"),
    "a fraction": (lambda: b'{"requests": [{"count": 1.5}]}', "count"),
    "a million digits": (lambda: b'{"requests": [{"count": %s}]}' % (b"9" * 10**6), "digits"),
    "a key twice": (lambda: b'{"requests": [], "requests": []}', "'requests' is given twice"),
    "deep nesting": (lambda: b'{"requests": ' + b"[" * 50_000, "nested too deeply"),
    "millions of items": (lambda: b'{"requests": [%s{}]}' % (b"{}," * 5 * 10**6), "100,000 objects"),
    "millions of texts": (lambda: b'{"requests": [%s""]}' % (b'"",' * 5 * 10**6), "1,250,000 values"),
    "an endless text": (lambda: b'{"requests": "' + b'\\"' * 10**6, "Unterminated"),
    "17 MiB": (lambda: bytes(17 * 2**20), "larger than 16 MiB"),
}


@pytest.mark.parametrize("name", ABSURD)
def test_absurd_json_is_refused_with_its_cause(http, name):
    make, words = ABSURD[name]
    assert words in problem_of(http.call("activity.BatchDraw", make()))


def test_the_limit_on_size_holds_after_decompression(http):
    reply = http.call("activity.BatchDraw", gzip.compress(bytes(17 * 2**20), 1), content_encoding="gzip")
    assert "larger than 16 MiB" in problem_of(reply)


def test_the_punctuation_in_texts_is_not_counted_as_values(http):
    award = {"id": "commas", "code": {}}
    codes = [f'{n}\\"' + ":,[{" * 10 for n in range(10_000)]
    assert http.call("award.PutAward", {"award": award}).status == 200
    assert (
        http.call("award.AddCodes", {"awardId": "commas", "codes": codes, "validateOnly": True}).status == 200
    )


@pytest.mark.extra
def test_the_strategy_with_the_most_values_gets_through(suite, http):
    fair = Fair(suite)
    release = {"beginTime": "2026-01-01T00:00:00Z", "daily": ["1"] * 1000}
    prize = {"awardId": fair.lamp, "weight": 1, "stock": 1000, "release": release}
    prizes = [prize | {"id": str(n), "metadata": {str(key): "v" for key in range(32)}} for n in range(1000)]
    strategy = {"id": fair.id, "prizes": prizes, "fallbackAwardId": fair.thanks}
    reply = http.call("strategy.PutStrategy", {"strategy": strategy, "validateOnly": True})
    assert reply.status == 200, reply.json


def test_a_large_request_is_not_parsed_for_a_caller_with_no_token(anonymous):
    assert anonymous.call("activity.BatchDraw", b"[" * 100_000).reason == "UNAUTHENTICATED"


@pytest.mark.parametrize(
    ("rpc", "fields", "status"),
    [
        ("credit.Spend", {"request_id": "r", "user_id": "穷", "amount": 5}, 400),
        ("credit.Spend", {"request_id": "r", "user_id": "ann", "amount": -5}, 400),
        ("award.GetAward", {"award_id": "none"}, 404),
        ("admin.ListDeadLetters", {"service": "none"}, 404),
    ],
)
def test_an_error_is_the_one_that_grpc_gives(suite, http, rpc, fields, status):
    with pytest.raises(WindfallError) as raised:
        call(suite.client, rpc, **fields)
    reply, error = http.call(rpc, fields), raised.value
    assert (reply.status, reply.code) == (status, error.code.lower())
    assert reply.json["message"] == f"{error.reason}: {error.message}"
    info = {"reason": error.reason, "domain": "windfall", "metadata": error.metadata}
    assert reply.json["details"][0]["debug"] == info
    assert (reply.info.reason, reply.info.metadata) == (error.reason, error.metadata)


def test_every_public_rpc_needs_a_token(anonymous):
    unary = (rpc for rpc, method in METHODS.items() if rpc not in INTERNAL and not method.server_streaming)
    assert {(each.status, each.reason) for each in map(anonymous.call, unary)} == {(401, "UNAUTHENTICATED")}
    with anonymous.stream("query.WatchWins", {}) as replies:
        assert [each.reason for each in replies] == ["UNAUTHENTICATED"]


def test_a_user_has_only_a_users_rights(suite):
    user = suite.user_with(5)
    own = caller(suite, user, "user", segments=["vip"])
    assert own.call("credit.GetBalance", {"userId": user}).json["balance"] == "5"
    for rpc, request in [("credit.GetBalance", {"userId": "bob"}), ("credit.Grant", {"userId": user})]:
        reply = own.call(rpc, request, windfall_origin="windfall.award", windfall_caller="ops")
        assert (reply.status, reply.reason) == (403, "PERMISSION_DENIED")
    seen = {"subject": user, "roles": ["ROLE_USER"], "segments": ["vip"], "timezone": "Asia/Shanghai"}
    assert own.call("admin.GetCaller").json == seen


def test_an_internal_rpc_is_answered_as_an_unknown_one_even_for_an_internal_token(suite):
    peer = caller(suite, "windfall.activity", "internal")
    unknown = peer.send("POST", f"{BALANCE}s", b"{}", content_type="application/json")
    assert (unknown.status, unknown.code) == (404, "unimplemented")
    assert INTERNAL and {(each.status, each.body) for each in map(peer.call, INTERNAL)} == {
        (404, unknown.body)
    }


def test_the_service_gets_the_callers_token_and_trace_and_no_other_header(suite, http):
    authenticator = suite.nodes[0]._server._authenticator
    with patch.object(authenticator, "admit", wraps=authenticator.admit) as admit:
        http.call("admin.GetCaller", traceparent=TRACE, cookie="a=b", windfall_caller="ops")
    [headers] = [each.args[0] for each in admit.call_args_list if each.args[0].get("traceparent") == TRACE]
    assert headers.keys() == {"authorization", "traceparent", "user-agent"}


def test_a_request_id_is_shared_with_grpc(suite, http):
    request = {"request_id": "once", "user_id": suite.new(), "amount": 5}
    assert not suite.client.credit.grant(**request).replayed
    assert http.call("credit.Grant", request).json["replayed"]
    reply = http.call("credit.Grant", request | {"amount": 6})
    assert (reply.status, reply.reason) == (409, "REQUEST_ID_REUSED")
    assert suite.balance(request["user_id"]) == 5


def test_a_double_click_acts_once(suite, http):
    request = {"requestId": "click", "userId": suite.new(), "amount": 5}
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda _: http.call("credit.Grant", request).json, range(4)))
    assert sum("replayed" in each for each in replies) == 3
    assert suite.balance(request["userId"]) == 5


def test_a_rate_limit_is_shared_with_grpc_and_says_how_long_to_wait(suite, http):
    fair = Fair(suite, draws=5)
    user = fair.player()
    with suite.toggled(limit__draw="1/h"):
        fair.draw(user)
        reply = http.call("activity.Draw", fair.request(user, request_id="r"))
    assert (reply.status, reply.reason) == (429, "RATE_LIMITED")
    wait = RetryInfo.FromString(base64.b64decode(reply.json["details"][1]["value"] + "==")).retry_delay
    assert 0 <= int(reply.headers["retry-after"]) - wait.ToTimedelta().total_seconds() < 1


def test_a_deadline_ends_the_call_and_a_retry_learns_its_outcome(suite, http):
    request = {"requestId": "slow", "userId": suite.new(), "amount": 5}
    with suite.faults.stalling_replies("Grant"):
        reply = http.call("credit.Grant", request, connect_timeout_ms="200")
    assert (reply.status, reply.reason) == (504, "DEADLINE_EXCEEDED")
    assert http.call("credit.Grant", request, connect_timeout_ms="9999999999").status == 200
    assert suite.balance(request["userId"]) == 5


def test_the_gateway_does_not_repeat_a_call_whose_reply_was_lost(suite, http):
    request = {"requestId": "lost", "userId": suite.new(), "amount": 5}
    with suite.faults.losing_replies("Grant") as fault:
        reply = http.call("credit.Grant", request)
    assert (reply.status, reply.reason, fault.hits) == (503, "UNAVAILABLE", 1)
    assert "injected" not in reply.json["message"]
    assert http.call("credit.Grant", request).json["replayed"]


def test_a_stream_brings_each_win_in_either_codec(suite, http):
    fair = Fair(suite)
    request, first = WatchWinsRequest(activity_id=fair.id), fair.win()
    with (
        http.stream("query.WatchWins", request) as text,
        http.stream("query.WatchWins", request, "proto") as binary,
    ):
        assert [win["drawId"] for win in next(text).json["wins"]] == [first["draw_id"]]
        assert [win.draw_id for win in WatchWinsResponse.FromString(next(binary).body).wins] == [
            first["draw_id"]
        ]
        second = fair.win()
        assert next(text).json["wins"][0]["drawId"] == second["draw_id"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "NOT_FOUND"),
        (
            {"envelope": lambda data: enveloped(gzip.compress(data), 1), "connect_content_encoding": "gzip"},
            "NOT_FOUND",
        ),
        ({"envelope": lambda data: data}, "INVALID_ARGUMENT"),
        ({"envelope": lambda data: enveloped(data) * 2}, "INVALID_ARGUMENT"),
        ({"envelope": lambda data: b""}, "INVALID_ARGUMENT"),
    ],
)
def test_a_streams_error_is_its_last_message(http, options, reason):
    with http.stream("query.WatchWins", {"activityId": "none"}, **options) as replies:
        assert [each.reason for each in replies] == [reason]


def test_a_stream_ends_at_its_deadline(suite, http):
    with http.stream("query.WatchWins", {"activityId": Fair(suite).id}, connect_timeout_ms="200") as replies:
        assert list(replies)[-1].reason == "DEADLINE_EXCEEDED"


def test_the_openapi_document_has_every_public_rpc_with_its_comments_and_roles(anonymous):
    reply = anonymous.send("GET", "/openapi.json")
    assert reply.body == (ROOT / "docs/api/openapi.json").read_bytes()
    paths, schemas = reply.json["paths"], reply.json["components"]["schemas"]
    assert paths.keys() == {path_of(rpc) for rpc in METHODS if rpc not in INTERNAL}
    assert paths[BALANCE].keys() == {"get", "post"} and paths[path_of("credit.Grant")].keys() == {"post"}
    assert paths[path_of("credit.Grant")]["post"]["x-roles"] == ["service"]
    user_id = schemas[GetBalanceRequest.DESCRIPTOR.full_name]["properties"]["userId"]
    assert "the token's subject" in user_id["description"]

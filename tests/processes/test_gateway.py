"""`windfall gateway`, as a process in front of services that serve no API themselves."""

import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from localstack import free_port, probes
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, certificates, eventually, forking
from tests.harness.activities import Fair
from tests.harness.http import Http
from windfall.settings import Settings


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    with Suite(Settings(data=tmp_path_factory.mktemp("data"), **TEST_SETTINGS)) as suite:
        yield suite


@contextmanager
def gateway(peers, **more):
    ports = {name: free_port() for name in ("gateway", "probe", "metrics")}
    addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
    settings = {f"{name}_listen": address for name, address in addresses.items()} | {"peers": peers} | more
    process = forking.start(
        "gateway", env={f"WINDFALL_{n.upper()}": str(value) for n, value in settings.items()}
    )
    try:
        eventually(lambda: probes.gateway(ports["probe"]), 60)
        yield SimpleNamespace(process=process, port=ports["gateway"], **addresses)
    finally:
        process.terminate()
        process.join()


def test_it_finishes_its_calls_and_ends_its_streams_when_told_to_stop(suite):
    request = {"requestId": "r", "userId": suite.new(), "amount": 5}
    with gateway(suite.target, drain_seconds=120) as served, ThreadPoolExecutor(1) as thread:
        http = Http(served.gateway)
        with http.stream("query.WatchWins", {"activityId": Fair(suite).id}) as wins:
            assert next(wins).reason == "OK"
            with suite.faults.stalling_replies("Grant") as fault:
                granting = thread.submit(http.call, "credit.Grant", request)
                fault.wait_until_hit()
                served.process.terminate()
                assert [each.reason for each in wins] == ["UNAVAILABLE"]
                assert not probes.gateway(served.port)
        assert granting.result().status == 200
        served.process.join()
        assert served.process.exitcode == 0


def test_it_serves_on_while_one_service_is_down_and_counts_the_failures(suite):
    port = free_port()
    with gateway(f"credit={suite.target},award=127.0.0.1:{port}") as served:
        http = Http(served.gateway)
        down, unlisted = http.call("award.GetAward", {"awardId": "a"}), http.call("rebate.CheckIn")
        assert (down.status, down.reason) == (unlisted.status, unlisted.reason) == (503, "UNAVAILABLE")
        assert str(port).encode() not in down.body and "no address for the rebate" in unlisted.json["message"]
        assert http.call("credit.GetBalance", {"userId": "ann"}).status == 200
        assert forking.windfall("health", f"http://{served.gateway}") == "SERVING\n"
        metrics = Http(served.metrics).send("GET", "/metrics").body
        assert b'_count{reason="UNAVAILABLE",rpc="GetAward",service="gateway"} 1' in metrics
    assert "UNAVAILABLE" in forking.windfall("health", f"http://{served.gateway}", exits=1)


def test_staff_can_sign_in_and_read_toggles_while_the_first_service_listed_is_down(suite):
    with gateway(f"credit=127.0.0.1:{free_port()},award={suite.target}") as served:
        http = Http(served.gateway)
        assert http.call("admin.ListToggles").status == 200
        json = {"content-type": "application/json"}
        assert http.send("POST", "/console/api/session", b"{}", **json).status == 200


def test_with_mutual_tls_it_lends_its_certificate_to_nobody(tmp_path):
    files = certificates.issue(tmp_path)
    tls = {"tls_ca": files.ca, "tls_cert": files.cert, "tls_key": files.key, "tls_client_ca": files.ca}
    stranger, known = (ssl.create_default_context(cafile=files.ca) for _ in range(2))
    known.load_cert_chain(files.cert, files.key)
    with (
        Suite(Settings(data=tmp_path, **tls, **TEST_SETTINGS), names=["credit"]) as suite,
        gateway(suite.target, **tls) as served,
    ):
        assert Http(served.gateway, tls=known).call("credit.GetBalance", {"userId": "ann"}).status == 200
        for context in (stranger, None):
            with pytest.raises(OSError):
                Http(served.gateway, tls=context).call("credit.GetBalance", {"userId": "ann"})


def test_it_says_why_it_cannot_start(suite, tmp_path):
    peers = {"WINDFALL_PEERS": suite.target}
    files, other = certificates.issue(tmp_path), certificates.issue(tmp_path, "other")
    for env, words in [
        ({}, "WINDFALL_PEERS"),
        (peers | {"WINDFALL_CORS_ORIGINS": "*"}, "WINDFALL_CORS_ORIGINS has '*'"),
        (peers | {"WINDFALL_GATEWAY_LISTEN": suite.target}, "is it a free"),
        (
            peers | {"WINDFALL_TLS_CERT": str(files.cert), "WINDFALL_TLS_KEY": str(other.key)},
            "can't serve HTTPS",
        ),
    ]:
        assert words in forking.windfall("gateway", env=env, exits=2)

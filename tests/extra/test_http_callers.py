"""Other people's clients on the HTTP API: Connect for TypeScript, schemathesis and Chromium."""

import os
import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import pytest

from driver.command import ROOT, dev, windfall
from localstack import tool
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, forking
from tests.harness.examples import script_in, shell
from tests.harness.http import path_of
from windfall.client import Client
from windfall.settings import Settings
from windfall.tokens import Keys

pytestmark = pytest.mark.timeout(900)  # a first run downloads the tools

# Each way in which a page can send a body. The last two ask for no preflight.
SEND_EACH_WAY = """async ([url, body]) => {
  const ways = [
    { headers: { "content-type": "application/json" }, body },
    { headers: { "content-type": "text/plain" }, body, mode: "no-cors" },
    { body: new Blob([body]), mode: "no-cors" },
  ];
  const send = (way) => fetch(url, { method: "POST", ...way }).then((reply) => reply.status, () => "blocked");
  return Promise.all(ways.map(send));
}"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("data"), jwt_secrets=["k" * 32], **TEST_SETTINGS)
    with Suite(settings, gateway=True) as suite:
        yield suite
        suite.assert_clean_audit()


def token_for(suite, *roles):
    return Keys(suite.settings).sign("example", roles, 3600)


def test_the_typescript_client_plays_in_both_codecs_though_a_reply_is_lost(suite, tmp_path):
    for name in ("protos", "examples/typescript"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("gen", "node_modules"))
    campaign = ROOT / "tools/windfall/cli/spring-festival.yaml"
    forking.windfall(
        "apply", campaign, "--target", suite.target, env={"WINDFALL_TOKEN": token_for(suite, "admin")}
    )
    script = script_in((ROOT / "examples/typescript/README.md").read_text())
    env = {
        "WINDFALL_URL": f"http://{suite.nodes[0].web_address}",
        "WINDFALL_TOKEN": token_for(suite, "service"),
    }
    with suite.faults.losing_replies("Send", only_first=True) as lost:
        story = shell(script, tmp_path, ["node"], env)
    users = re.findall(r"(mei-\S+) is granted", story)
    assert lost.hits and len(users) == 2
    assert (
        story.count("INSUFFICIENT_CREDIT, with a balance of 900.") == story.count("The live feed shows") == 2
    )
    assert [len(list(suite.client.award.list_wins(user_id=user))) for user in users] == [10, 10]


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_document(suite, tmp_path):
    options = {
        "header": f"authorization: Bearer {token_for(suite, 'admin', 'service')}",
        "checks": "not_a_server_error,content_type_conformance,response_schema_conformance",
        "exclude-path": path_of("query.WatchWins"),  # it can't frame a stream's messages
        "phases": "fuzzing",
        "mode": "all",
        "max-examples": os.environ.get("HTTP_EXAMPLES", 4),
        "seed": 1,
        "generation-database": "none",
        "suppress-health-check": "all",
    }
    # Without its deadline header, as a call that is given 1 ms rightly gets a 504.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"header.connect-timeout-ms" = "60000"\n')
    report = windfall(
        *("run", f"http://{suite.nodes[0].web_address}/openapi.json", "--no-color"),
        *(f"--{name}={value}" for name, value in options.items()),
        program=tool("schemathesis"),
        cwd=tmp_path,
        env={"NO_PROXY": "127.0.0.1"},
    )
    [selected], [tested] = (re.findall(rf"{word}: (\d+)", report) for word in ("Selected", "Tested"))
    assert int(tested) == int(selected) > 150, report


@contextmanager
def empty_site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_in_a_browser_only_a_listed_origin_can_call_an_open_windfall_dev(browser, tmp_path):
    with (
        empty_site(tmp_path) as listed,
        empty_site(tmp_path) as other,
        patch.dict(os.environ, WINDFALL_CORS_ORIGINS=listed),
        dev(tmp_path / "data") as suite,
        Client(suite.address) as client,
        browser.new_page() as page,
    ):
        url = f"http://{suite.web_address}{path_of('credit.Grant')}"
        for origin, status, balance in [
            (other, "blocked", 0),
            (other.replace("127.0.0.1", "localhost"), "blocked", 0),
            (listed, 200, 5),
        ]:
            page.goto(origin)
            statuses = page.evaluate(SEND_EACH_WAY, [url, '{"requestId": "r", "userId": "ann", "amount": 5}'])
            assert (statuses[0], client.credit.get_balance(user_id="ann").balance) == (status, balance)

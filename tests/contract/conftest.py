import os
from contextlib import closing
from unittest.mock import patch

import pytest

pytest.register_assert_rewrite("tests.contract.deployment")

from tests.conftest import FORMS, SELDOM_POLLING, SHELL, TEST_SETTINGS  # noqa: E402
from tests.contract.deployment import Deployment  # noqa: E402
from tests.contract.over_http import HttpDeployment  # noqa: E402
from tests.contract.world import World  # noqa: E402
from tests.harness import Suite  # noqa: E402
from windfall.client import Tls  # noqa: E402
from windfall.settings import Credentials, Settings  # noqa: E402

# Reflection is gRPC's own. Over HTTP, schemathesis makes the generated requests.
ONLY_OVER_GRPC = {
    "test_it_is_reflected",
    "test_requests_made_from_nothing",
    "test_changes_to_a_valid_request",
}


def pytest_addoption(parser):
    parser.addoption("--target", help="Test this deployment: HOST:PORT, or credit=HOST:PORT,award=…")
    parser.addoption("--examples", type=int, default=20, help="Generated requests for each RPC and test.")


def pytest_generate_tests(metafunc):
    if "deployment" in metafunc.fixturenames:
        forms = (
            ["target"]
            if metafunc.config.getoption("target")
            else [form for form in FORMS if form != "spread"]
        )
        if "embedded" in forms and metafunc.function.__name__ not in ONLY_OVER_GRPC:
            forms.append(pytest.param("http", marks=pytest.mark.extra))
        metafunc.parametrize("deployment", forms, indirect=True, scope="module")


@pytest.fixture(scope="session")
def http_suite(tmp_path_factory, receiver):
    settings = TEST_SETTINGS | SELDOM_POLLING | receiver.settings
    with Suite(Settings(data=tmp_path_factory.mktemp("data"), **settings), gateway=True) as suite:
        yield suite


@pytest.fixture(scope="module")
def deployment(request):
    """Where the databases are within reach, each module must leave a clean audit."""
    if target := request.config.getoption("target"):
        with patch.dict(os.environ, SHELL):
            given = Credentials()
        with closing(Deployment(target, given.token, Tls.of(given))) as deployment:
            yield deployment
    elif request.param == "http":
        with (
            request.getfixturevalue("http_suite").audited() as suite,
            closing(
                HttpDeployment(suite.target, suite.nodes[0].web_address, wait=suite.work_until)
            ) as deployment,
        ):
            yield deployment
    else:
        with (
            request.getfixturevalue(f"{request.param}_suite").audited() as suite,
            closing(Deployment(suite.target, wait=suite.work_until)) as deployment,
        ):
            yield deployment


@pytest.fixture(scope="module")
def world(deployment):
    return World(deployment)

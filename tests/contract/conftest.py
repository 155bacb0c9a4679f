import os
from contextlib import closing
from unittest.mock import patch

import pytest

pytest.register_assert_rewrite("tests.contract.deployment")

from tests.conftest import FORMS, SHELL  # noqa: E402
from tests.contract.deployment import Deployment  # noqa: E402
from tests.contract.world import World  # noqa: E402
from windfall.client import Tls  # noqa: E402
from windfall.settings import Credentials  # noqa: E402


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
        metafunc.parametrize("deployment", forms, indirect=True, scope="module")


@pytest.fixture(scope="module")
def deployment(request):
    """Where the databases are within reach, each module must leave a clean audit."""
    if target := request.config.getoption("target"):
        with patch.dict(os.environ, SHELL):
            given = Credentials()
        with closing(Deployment(target, given.token, Tls.of(given))) as deployment:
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

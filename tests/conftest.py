import gc
import os

import pytest
from hypothesis import settings as hypothesis_settings

from localstack import Stack
from tests.harness import Suite
from tests.harness.receiver import Receiver
from tests.harness.spread import spread
from windfall.cli.serve import GC_THRESHOLD
from windfall.settings import Settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# Completers wait for the clock to be moved, so that a test decides when they act.
PACE = {
    "listen": "127.0.0.1:0",
    "web_listen": "127.0.0.1:0",
    "queue_seconds": 30,
    "completer_delay_seconds": 60,
    "worker_interval_seconds": 3,
}

FORMS = os.environ.get("FORMS", "embedded,real").split(",")
SHARING = {"scenario", "contract", "test_index", "test_spread"}  # these use the session's suites

# Tests must never reach a deployment that the shell points at. Only --target reads these again.
SHELL = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("WINDFALL_")}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two fixed lanes, so that tests which share a suite always meet in one order."""
    for item in items:
        shares = not SHARING.isdisjoint((item.path.parent.name, item.path.stem))
        item.add_marker(pytest.mark.xdist_group("shared" if shares else "own"))


def pytest_collection_finish():
    gc.freeze()  # as `windfall serve` does, since suites run in this process too
    gc.set_threshold(GC_THRESHOLD)


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest.fixture(scope="session")
def real_settings(stack):
    """Makes settings for the real servers. Each namespace is a deployment of its own."""
    env = stack.env

    def make(namespace, **changes):
        servers = {
            name: env[f"WINDFALL_{name.upper()}"] for name in ("mysql_url", "redis_url", "kafka", "zookeeper")
        }
        return Settings(**{"namespace": namespace, "kafka_partitions": 2} | servers | PACE | changes)

    return make


@pytest.fixture(scope="session")
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def embedded_suite(tmp_path_factory, receiver):
    with Suite(Settings(data=tmp_path_factory.mktemp("data"), **PACE, **receiver.settings)) as suite:
        yield suite


@pytest.fixture(scope="session")
def real_suite(real_settings, receiver):
    with Suite(real_settings("scenario", **receiver.settings), replicas=2) as suite:
        yield suite


@pytest.fixture(scope="session")
def spread_suite(stack, real_settings, receiver):
    """Redis is a Cluster, one user database is on a MySQL server of its own, and the index is OpenSearch."""
    with Suite(real_settings("spread", **spread(stack), **receiver.settings), replicas=2) as suite:
        yield suite


@pytest.fixture(scope="module", params=FORMS)
def suite(request):
    """Runs a scenario on both forms. Each module must leave the books balanced."""
    suite = request.getfixturevalue(f"{request.param}_suite")
    yield suite
    assert suite.breaches() == []


@pytest.fixture
def client(suite):
    return suite.client

import gc
import os
import signal
from random import Random

import pytest
from hypothesis import settings as hypothesis_settings

from driver.settings import settings_from
from localstack import Stack
from tests import tiers
from tests.harness import Suite
from tests.harness.memory_folder import MEMORY_FOLDER, has_room_in_memory
from tests.harness.receiver import Receiver
from tests.harness.resting import RestingSuites
from tests.harness.spread import spread
from windfall.award.delivery import webhook
from windfall.cli.process import GC_THRESHOLD
from windfall.client import attempts
from windfall.concurrency import retry
from windfall.events import reader, relay
from windfall.settings import Settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# Recovery workers wait for the clock to be moved, so that a test decides when they act.
TEST_SETTINGS = {
    "listen": "127.0.0.1:0",
    "web_listen": "127.0.0.1:0",
    "completer_delay_seconds": 60,
    "worker_interval_seconds": 3,
}
# Scenarios wake the workers that they wait for, and idle polling would take a third of a core.
SELDOM_POLLING = {"worker_interval_seconds": 20}
# Neither touches durability, and together they save a fifth of the time that a migration takes.
LEAN_MYSQL = {"mysql.cnf": "performance-schema = OFF\ninnodb-log-writer-threads = OFF\n"}

FORMS = os.environ.get("FORMS", "embedded,real").split(",")

# Tests must never reach a deployment that the shell points at. Only --target reads these again.
SHELL = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("WINDFALL_")}

# Tests kill processes and never the machine, so a sync to disk shows nothing, and takes a third of a
# migration's time. In memory the servers keep their settings, and still make every sync.
if has_room_in_memory():
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY_FOLDER)

RESTING = RestingSuites()

gc.disable()  # until the tests are collected, as imports make no garbage


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    if "real" in FORMS:
        items[:] = [item for item in items if not tiers.repeats_the_real_run(item)]
    items.sort(key=tiers.audits_often, reverse=True)
    for item in items:
        tiers.mark(item)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if "PYTEST_XDIST_WORKER" in os.environ:  # only there do a suite's tests come one after another
        RESTING.prepare_for(item.path, tiers.suites_of(item))


def pytest_collection_finish():
    gc.freeze()  # as `windfall serve` does, since suites run in this process too
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def prompt_events():
    """A test waits for each event, so suites in this process don't hold events back for larger batches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relay, "GATHER_SECONDS", 0.01)
        patch.setattr(reader, "GATHER_SECONDS", 0.01)
        patch.setattr(reader, "COMMIT_INTERVAL_MS", 30)
        patch.setattr(webhook, "RETRY_JITTER_SECONDS", 0.01)
        yield


@pytest.fixture(autouse=True)
def seeded_jitter(monkeypatch):
    monkeypatch.setattr(retry, "random", Random(0))
    monkeypatch.setattr(attempts, "_random", Random(0))


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stack"), more_config=LEAN_MYSQL) as stack:
        yield stack
        for server in ("kafka", "mysql"):  # their data is thrown away, and a clean stop takes them 13 s
            stack.signal(server, signal.SIGKILL)


@pytest.fixture(scope="session")
def real_settings(stack):
    """Makes settings for the real servers. Each namespace is a deployment of its own."""

    def make(namespace, **changes):
        return settings_from(
            stack.env, namespace=namespace, **TEST_SETTINGS | {"kafka_partitions": 2} | changes
        )

    return make


@pytest.fixture(scope="session")
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def embedded_suite(tmp_path_factory, receiver):
    settings = TEST_SETTINGS | SELDOM_POLLING | receiver.settings
    with Suite(Settings(data=tmp_path_factory.mktemp("data"), **settings)) as suite:
        yield suite


@pytest.fixture(scope="session")
def real_suite(real_settings, receiver):
    with Suite(real_settings("scenario", **SELDOM_POLLING, **receiver.settings), replicas=2) as suite:
        yield RESTING.add("real", suite)


@pytest.fixture(scope="session")
def spread_suite(stack, real_settings, receiver):
    """Redis is a Cluster, one user database is on a MySQL server of its own, and the index is OpenSearch."""
    settings = real_settings("spread", **spread(stack), **SELDOM_POLLING, **receiver.settings)
    with Suite(settings, replicas=2) as suite:
        yield RESTING.add("spread", suite)


@pytest.fixture(scope="module", params=FORMS)
def suite(request):
    """Runs a scenario on each form. Each module must leave a clean audit."""
    with request.getfixturevalue(f"{request.param}_suite").audited() as suite:
        yield suite


@pytest.fixture
def client(suite):
    return suite.client

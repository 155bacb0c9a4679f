import pytest

from driver.history import NOW
from tests.conftest import RESTING, TEST_SETTINGS
from tests.harness import Suite
from tests.harness.clock import Clock
from windfall.settings import Settings
from windfall.values import to_micros

# The workers run once at the start, and then only when a test wakes them.
QUIET = {"worker_interval_seconds": 86_400, "databases": 2, "tables": 2}


@pytest.fixture(scope="session", params=["sqlite", "mysql"])
def form(request):
    return request.param


@pytest.fixture(scope="session")
def quiet(form, request, tmp_path_factory):
    if form == "sqlite":
        settings = Settings(data=tmp_path_factory.mktemp("data"), **TEST_SETTINGS | QUIET)
    else:
        settings = request.getfixturevalue("real_settings")("history", **QUIET)
    with Suite(settings, clock=Clock(still=to_micros(NOW))) as suite:
        yield suite if form == "sqlite" else RESTING.add("history", suite)


@pytest.fixture
def past(quiet):
    """An empty suite, whose clock stands at NOW."""
    quiet.clock.stand_at(NOW)
    quiet.delete_every_row()
    return quiet

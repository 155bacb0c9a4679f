import itertools

import pytest

from tests.conftest import TEST_SETTINGS
from windfall.settings import Settings

_numbers = itertools.count()


@pytest.fixture(scope="module", params=["sqlite", "mysql"])
def fresh(request, tmp_path_factory):
    """Makes the settings of an empty deployment, on each kind of database."""
    small = {"databases": 1, "tables": 2}

    def make():
        if request.param == "sqlite":
            return Settings(data=tmp_path_factory.mktemp("data"), **TEST_SETTINGS, **small)
        return request.getfixturevalue("real_settings")(f"libs{next(_numbers)}", **small)

    return make


@pytest.fixture
def settings(fresh):
    return fresh()

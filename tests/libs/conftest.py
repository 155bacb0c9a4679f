import itertools

import pytest

from tests.conftest import PACE
from windfall.settings import Settings

_numbers = itertools.count()


@pytest.fixture(params=["sqlite", "mysql"])
def settings(request, tmp_path):
    """An empty deployment of its own, on each kind of database."""
    small = {"databases": 1, "tables": 2}
    if request.param == "sqlite":
        return Settings(data=tmp_path, **PACE, **small)
    return request.getfixturevalue("real_settings")(f"libs{next(_numbers)}", **small)

"""The pytest plugin that provides the `windfall_suite` fixture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from windfall.testing.suite import EmbeddedSuite


@pytest.fixture(scope="session")
def windfall_suite(tmp_path_factory: pytest.TempPathFactory) -> Iterator["EmbeddedSuite"]:
    """An empty embedded Windfall that the whole run shares, with `target`, `client`, `apply` and `settle`."""
    from windfall.testing.suite import EmbeddedSuite  # here, as every run of pytest loads this module

    with EmbeddedSuite(tmp_path_factory.mktemp("windfall")) as suite:
        yield suite

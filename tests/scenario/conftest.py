"""Fixtures that several scenario modules share."""

import pytest

from tests.scenario.rebates import Promotion


@pytest.fixture
def promotion(suite):
    return Promotion(suite)

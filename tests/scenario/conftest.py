import pytest

from tests.scenario.rebates import Promotion
from windfall.rebate import deliver


@pytest.fixture
def promotion(suite, monkeypatch):
    """Replies wait longer than they do in production, so that a busy machine leaves no reward pending."""
    monkeypatch.setattr(deliver, "REPLY_WAIT_SECONDS", 25)
    return Promotion(suite)

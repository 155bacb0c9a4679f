"""Fixtures that several scenario modules share."""

import pytest

from tests.scenario.rebates import Promotion
from windfall.activity.skus import listings
from windfall.allowances import catch_up
from windfall.credit.ledger import history
from windfall.query.feed import feeds
from windfall.rebate.rewards import delivery
from windfall.strategy.odds import outlook

PATIENT_SECONDS = 25


@pytest.fixture(autouse=True)
def patient_services(monkeypatch):
    """Past these limits a service answers with what it knows, and a busy machine could pass them."""
    monkeypatch.setattr(catch_up, "ASK_SECONDS", PATIENT_SECONDS)
    monkeypatch.setattr(listings, "SUPPLY_TIMEOUT_SECONDS", PATIENT_SECONDS)
    monkeypatch.setattr(outlook, "BUDGET_TIMEOUT_SECONDS", PATIENT_SECONDS)
    monkeypatch.setattr(history, "TITLES_TIMEOUT_SECONDS", PATIENT_SECONDS)
    monkeypatch.setattr(feeds, "BACKFILL_TIMEOUT_SECONDS", PATIENT_SECONDS)
    monkeypatch.setattr(delivery, "REPLY_WAIT_SECONDS", PATIENT_SECONDS)


@pytest.fixture
def promotion(suite):
    return Promotion(suite)

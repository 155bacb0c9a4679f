"""The statement's liability by month of expiry, which comes from a summary of the entries."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from driver.history import NOW, summarize
from tests.history.test_plans import selects_of
from windfall.cli.statement.build import build_statement
from windfall.credit.tables import lots
from windfall.store.schema import summary_periods
from windfall.values import to_datetime

ZONES = "UTC", "Pacific/Kiritimati", "Etc/GMT+12", "Asia/Kathmandu"
NEW_YEAR = datetime(NOW.year + 2, 1, 1, tzinfo=UTC)
HOURS_FROM_NEW_YEAR = -400, -14.25, -14, -13.75, -5.75, -5.5, 0, 0.001, 12, 12.001, 16, 900


def test_it_is_what_the_lots_held_then_in_any_zone_and_reads_none_of_them(past):
    api, held = past.client.credit, {}
    for number, hours in enumerate(HOURS_FROM_NEW_YEAR):
        gift = {"amount": 2 ** (number + 2), "expire_time": NEW_YEAR + timedelta(hours=hours)}
        api.grant(user_id="ann", campaign="odd" * (number % 2), **gift)
        api.grant(company_id="acme", **gift)
    api.spend(request_id="tea", user_id="ann", amount=9, campaign="even")
    for day in (1, 2):
        past.clock.stand_at(NOW + timedelta(days=day))
        held[past.clock.now()] = past.rows(lots, user_id="ann")
        api.refund(user_id="ann", spend_request_id="tea", amount=4)

    def check(campaign, ends, zone):
        expected = Counter()
        for lot in (each for each in held[ends] if campaign in ("", each.campaign)):
            expected[f"{to_datetime(lot.expires_at - 1, ZoneInfo(zone)):%Y-%m}"] += lot.amount
        lines = build_statement(past.client, campaign, None, ends, zone).expiring
        assert {each.month: each.amount for each in lines} == expected

    check("", max(held), "UTC")
    past.run(summarize(past.nodes[0].apps, from_the_start=True))
    assert past.rows(summary_periods, name="expiring")
    for zone in ZONES:
        check("", min(held), zone)
        check("odd", max(held), zone)
    assert not [each for each in selects_of(past, lambda: check("", max(held), "UTC")) if "lots" in each.text]

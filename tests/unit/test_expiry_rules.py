from datetime import datetime

import pytest

from windfall.credit.domain.lots import MAX_TIMES_SHOWN, Portion, by_time
from windfall.values import DAY, to_micros
from windfall.values.expiry import Expiring, ExpiryRule, slice_of


def at(text):
    return to_micros(datetime.fromisoformat(text))


@pytest.mark.parametrize(
    ("rule", "earned", "expires"),
    [
        (("after", 30 * DAY), "2027-01-31 10:00+08:00", "2027-03-02 10:00+08:00"),
        (("expire_time", at("2027-06-01 00:00Z")), "2027-01-31 10:00Z", "2027-06-01 00:00Z"),
        (("end_of_month", 0, "Asia/Shanghai"), "2027-01-31 15:59:59Z", "2027-02-01 00:00+08:00"),
        (("end_of_month", 0, "Asia/Shanghai"), "2027-01-31 16:00Z", "2027-03-01 00:00+08:00"),
        (("end_of_month", 1, "UTC"), "2027-11-15 00:00Z", "2028-01-01 00:00Z"),
        (("end_of_month", 2, "America/New_York"), "2027-01-15 00:00Z", "2027-04-01 00:00-04:00"),
        (("end_of_year", 0, "UTC"), "2027-12-31 23:59Z", "2028-01-01 00:00Z"),
        (("end_of_year", 1, "Asia/Shanghai"), "2027-12-31 16:00Z", "2030-01-01 00:00+08:00"),
    ],
)
def test_when_credit_expires(rule, earned, expires):
    assert ExpiryRule(*rule).expires_at(at(earned)) == at(expires)


@pytest.mark.parametrize(
    ("offset", "amount", "expected"),
    [(0, 10, [(1, 10)]), (5, 10, [(1, 5), (2, 5)]), (25, 99, [(2, 5)]), (30, 5, []), (3, 0, [])],
)
def test_a_stretch_of_an_amount_has_the_times_of_that_stretch(offset, amount, expected):
    assert slice_of([Expiring(1, 10), Expiring(2, 20)], offset, amount) == expected


def test_a_message_with_too_many_times_brings_the_last_ones_forward():
    shown = by_time(Portion(time, time, "", "caller", 1) for time in range(150, 0, -1))
    assert (len(shown), shown[-2:]) == (MAX_TIMES_SHOWN, [(99, 1), (100, 51)])

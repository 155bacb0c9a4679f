"""The audit catches corrupt quotas, orders and stock."""

import pytest

from tests.harness.activities import Fair
from windfall.activity.draws.messages import results_of
from windfall.activity.tables import draw_orders, quotas, reservations, sku_orders, stock


@pytest.fixture(scope="module")
def fair(suite):
    """One user has bought a limited SKU, and won a limited prize with one of its draws."""
    fair, user = Fair(suite, draws=2, price=5, stock=3), suite.user_with(5)
    fair.only_lamps(stock=1)
    fair.exchange(user)
    fair.draw(user)
    return fair


def caught(fair, table, **changes):
    where = {"sku_id": fair.sku} if table is reservations else {"activity_id": fair.id}
    [row] = fair.suite.rows(table, **where)
    return fair.suite.caught(table, row, **changes)


@pytest.mark.parametrize(
    ("table", "changes", "checks"),
    [
        (quotas, {"granted": 3}, {"quota"}),
        (quotas, {"day_lasting_used": 3}, {"quota"}),
        (quotas, {"day_lasting_used": 0}, {"quota"}),
        (quotas, {"free_used": 1}, {"quota"}),
        (quotas, {"today_granted": 1}, {"quota"}),
        (draw_orders, {"capped": True}, {"draw-caps"}),
        (draw_orders, {"version": 9}, {"tallies"}),
        (draw_orders, {"first_number": 2}, {"draw-numbers"}),
        (stock, {"taken": 0}, {"sku-stock"}),
        (stock, {"total": 0}, {"sku-stock"}),
        (reservations, {"state": "released"}, {"sku-stock", "skus-issued"}),
        (sku_orders, {"refunded": 5}, {"exchanges"}),
        (sku_orders, {"price": 4}, {"ledger"}),
        (sku_orders, {"state": "cancelled"}, {"ledger", "purchases", "quota", "skus-issued"}),
        (sku_orders, {"origin": "windfall.rebate"}, {"rebated-skus"}),
    ],
)
def test_a_corrupt_row_is_caught(fair, table, changes, checks):
    assert caught(fair, table, **changes) == checks


def test_a_result_that_differs_from_its_win_and_its_stock_is_caught(suite, fair):
    results = results_of(*suite.rows(draw_orders, activity_id=fair.id))
    results.rolls[0].award.id = fair.thanks
    results.rolls[0].decision.stock_taken = False
    assert caught(fair, draw_orders, results=results.SerializeToString()) == {"wins", "prize-stock"}

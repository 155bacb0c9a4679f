"""The audit's checks of prize stock, and of what prizes charged to budgets."""

from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.excerpts import Rows, stamped
from windfall.audit.limits import Use
from windfall.audit.shared import BUDGET_ALLOWANCES, BUDGETS, PRIZE_STOCK, RESTOCKS, SHARED_STOCK
from windfall.store import View
from windfall.strategy.tables import allowances, outcomes, reservations, shared_key, stock, stock_returns
from windfall.values import Micros

PRIZES_TAKEN = Check(
    "prizes-taken", "a prize's stock taken is the draws and orders that took it, less the units put back"
)
PRIZE_LIMITS = Check("prize-limits", "no prize is won more often than its stock allows")


def audit(view: View) -> Iterator[Fact]:
    for each in view.scan(stock):
        row, key = row_name(stock, each), stock.key_of(each)
        yield PRIZES_TAKEN.expects(key, row, each.taken)
        yield PRIZE_LIMITS.allows(key, row, each.taken if each.total is None else each.total)

    for won in view.scan(outcomes, outcomes.c.stock_taken == 1):
        row, key = row_name(outcomes, won), won.stock_key
        yield PRIZES_TAKEN.finds(key, row)
        yield PRIZE_LIMITS.finds(key, row)
        yield PRIZE_STOCK.expects((won.draw_id,), row)
    for unit in view.scan(stock_returns):
        row, key = row_name(stock_returns, unit), (unit.strategy_id, unit.award_id)
        yield PRIZES_TAKEN.finds(key, row, -1)
        yield PRIZE_LIMITS.finds(key, row, -1)
        yield RESTOCKS.finds((unit.draw_id,), row)
    for reserved in view.scan(reservations):
        row, key = row_name(reservations, reserved), shared_key(reserved.sku_id)
        yield PRIZES_TAKEN.finds(key, row, reserved.held)
        yield PRIZE_LIMITS.finds(key, row, reserved.held)
        yield SHARED_STOCK.finds((reserved.sku_id, reserved.order_id), row, reserved.held)
    for allowance in view.scan(allowances):
        row, key = row_name(allowances, allowance), (allowance.owner, allowance.unit)
        yield BUDGET_ALLOWANCES.expects(("strategy", *key), row, allowance.spent)
    for paid in view.scan(outcomes, outcomes.c.charged_campaign != ""):
        row, key = row_name(outcomes, paid), (paid.charged_campaign, paid.charged_unit)
        yield BUDGET_ALLOWANCES.finds(("strategy", *key), row, paid.amount)
        yield BUDGETS.finds(key, row, paid.amount)


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    yield [
        *(stamped(table, "created_at", since) for table in (outcomes, stock_returns)),
        stamped(reservations, "updated_at", since),
        Rows(stock),
        Rows(allowances),
    ]


def limit_uses(view: View) -> Iterator[Use]:
    """When each prize was charged, which can be long after its draw was ordered."""
    for paid in view.scan(outcomes, outcomes.c.charged_campaign != ""):
        budget, row = (BUDGETS, (paid.charged_campaign, paid.charged_unit)), row_name(outcomes, paid)
        times = paid.created_at, paid.created_at
        yield Use(budget, (), paid.draw_id, row, paid.amount, *times, always_counts=True)

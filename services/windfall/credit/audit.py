"""The audit checks of balances, lifetime totals and refunds, and the facts that they compare."""

from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import BUDGETS, LEDGER, TAKEBACKS
from windfall.credit.tables import accounts, budgets, entries, verdicts
from windfall.store import View
from windfall.values import is_ours

BALANCES = Check("balances", "a balance is the sum of its entries, and never below zero")
LIFETIME_TOTALS = Check("lifetime-totals", "a lifetime total is the sum of its grants")
REFUNDS = Check("refunds", "each refund gives back one Spend, whole and once")


def audit(view: View) -> Iterator[Fact]:
    for budget in view.scan(budgets.table):
        yield BUDGETS.allows((budget.owner, budget.unit), row_name(budgets.table, budget), budget.peak)
    for account in view.scan(accounts):
        row, owner = row_name(accounts, account), (account.user_id, account.unit)
        yield BALANCES.expects(owner, row, account.balance)
        yield LIFETIME_TOTALS.expects(owner, row, account.lifetime_total)

    for entry in view.scan(entries):
        row, owner = row_name(entries, entry), (entry.user_id, entry.unit)
        purpose = (entry.user_id, entry.source_kind, entry.source_id, entry.unit)
        yield BALANCES.finds(owner, row, entry.amount)
        if entry.balance < 0:
            yield BALANCES.broken(row, "left a balance below zero")
        if entry.operation == "reclaim":
            yield TAKEBACKS.finds((entry.user_id, entry.source_id), row, -entry.amount)
        elif is_ours(entry.origin):
            yield LEDGER.finds((*purpose, entry.amount), row)
        match entry.operation:
            case "grant":
                yield LIFETIME_TOTALS.finds(owner, row, entry.amount)
            case "spend":
                yield REFUNDS.allows((*purpose, -entry.amount), row)
            case "refund":
                yield REFUNDS.finds((*purpose, entry.amount), row)
                yield REFUNDS.finds((entry.user_id, entry.origin), row)

    for verdict in view.scan(verdicts, verdicts.c.verdict == "refunded"):
        yield REFUNDS.expects((verdict.user_id, verdict.origin), row_name(verdicts, verdict))

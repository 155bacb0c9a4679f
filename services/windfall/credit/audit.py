"""The audit checks of balances, lifetime totals and refunds, and the facts that they compare."""

from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import BUDGETS, LEDGER, TAKEBACKS
from windfall.credit.audit_lots import account_facts, lot_facts, portion_facts
from windfall.credit.audit_shortfalls import PAYMENT_ORIGIN, SHORTFALLS, payment_facts, shortfall_facts
from windfall.credit.tables import accounts, budgets, entries, verdicts
from windfall.credit.users.audit import freeze_request_facts
from windfall.store import View
from windfall.values import is_ours
from windfall.values.expiry import total_of

BALANCES = Check("balances", "a balance is the sum of its entries, and never below zero")
LIFETIME_TOTALS = Check(
    "lifetime-totals", "a lifetime total is the sum of its grants, less the credit that came back"
)
REFUNDS = Check("refunds", "each refund is of one Spend, and no more comes back than was spent")


def audit(view: View) -> Iterator[Fact]:
    for budget in view.scan(budgets.table):
        yield BUDGETS.allows((budget.owner, budget.unit), row_name(budgets.table, budget), budget.peak)
    for account in view.scan(accounts):
        row, owner = row_name(accounts, account), (account.user_id, account.unit)
        yield BALANCES.expects(owner, row, account.balance)
        yield LIFETIME_TOTALS.expects(owner, row, account.lifetime_total)
        if account.shortfall:
            yield SHORTFALLS.expects((*owner, "unpaid"), row, account.shortfall)
        if account.lots or account.expiring or account.next_expiry:
            yield from account_facts(account, row)
    yield from lot_facts(view)

    for entry in view.scan(entries):
        row, owner = row_name(entries, entry), (entry.user_id, entry.unit)
        purpose = (entry.user_id, entry.source_kind, entry.source_id, entry.unit)
        yield BALANCES.finds(owner, row, entry.amount)
        if entry.balance < 0:
            yield BALANCES.broken(row, "left a balance below zero")
        expiring = total_of(entry.expiring) if entry.portions else 0
        if entry.portions or entry.operation == "expire":
            yield from portion_facts(entry, row)
        if entry.spend_number:
            # What expires is counted apart, so that it can't come back as credit that lasts.
            yield REFUNDS.finds((*owner, entry.spend_number, entry.source_id), row, entry.amount - expiring)
        if entry.shortfall_paid:
            yield SHORTFALLS.expects((entry.user_id, entry.id), row, entry.shortfall_paid)
        if entry.operation == "expire":
            continue
        if entry.origin == PAYMENT_ORIGIN:
            yield from payment_facts(entry, row)
        elif entry.operation == "reclaim" and is_ours(entry.origin):
            yield TAKEBACKS.finds((entry.user_id, entry.source_id), row, -entry.amount)
        elif is_ours(entry.origin):
            yield LEDGER.finds((*purpose, entry.amount), row)
        match entry.operation:
            case "grant" if not entry.spend_number:
                yield LIFETIME_TOTALS.finds(owner, row, entry.amount)
            case "spend":
                yield REFUNDS.allows(purpose, row, -entry.amount)
                yield REFUNDS.allows((*owner, entry.number, entry.source_id), row, -entry.amount - expiring)
            case "refund":
                yield REFUNDS.finds(purpose, row, entry.amount)
                yield REFUNDS.finds((entry.user_id, entry.origin), row)

    for verdict in view.scan(verdicts, verdicts.c.verdict == "refunded"):
        yield REFUNDS.expects((verdict.user_id, verdict.origin), row_name(verdicts, verdict), verdict.refunds)
    yield from shortfall_facts(view)
    yield from freeze_request_facts(view)

"""Checks between services. The service that records a cause expects its effect, and another finds it."""

from collections.abc import Iterator

from windfall.audit.excerpts import Rows, stamped
from windfall.audit.facts import Check, Fact, row_name
from windfall.store import View
from windfall.store.freezes import FrozenUsers
from windfall.values import Micros

# Key: user, source kind, source id, unit, and the amount as the ledger signs it.
LEDGER = Check(
    "ledger",
    "every funding, grab, return, rebate, exchange and credit prize has one ledger entry, and the reverse",
    spans_databases=True,
    consumer="credit",
)

# Key: user, draw id, award id, amount.
WINS = Check(
    "wins",
    "every finished draw has one win, and every win has its draw, grant or redemption",
    spans_databases=True,
    consumer="award",
)

# Key: user, reward id, SKU id.
REBATED_SKUS = Check(
    "rebated-skus", "every SKU that a rebate gave was issued once", spans_databases=True, consumer="activity"
)

# Key: draw id. Strategy expects each draw that took stock. Activity finds each finished draw whose decision
# says so, and allows -1 for each unfinished draw, which may or may not have taken it yet.
PRIZE_STOCK = Check("prize-stock", "limited prizes won are the stock taken", spans_databases=True)

# Key: stock id, and the order, or the win that was given back. Strategy finds what activity expects.
SHARED_STOCK = Check(
    "shared-stock", "items sold from a shared stock were taken from it", spans_databases=True
)

# Key: user, and the id of the takeback or, for a SKU, of its reward, or of a voided win. The key of a
# shortfall that credit keeps also has the unit and the amount that was due.
TAKEBACKS = Check(
    "takebacks", "what a reversal or a void recovered left the ledger or the quota", spans_databases=True
)

# Key: campaign, unit. Credit allows a budget's greatest total so far, and its holders find payments.
BUDGETS = Check("budgets", "a campaign's prizes and rebates are within its budget", spans_databases=True)

# Key: service, campaign, unit.
BUDGET_ALLOWANCES = Check("budget-slices", "what a budget has spent is the prizes and rebates charged to it")

# Key: draw id, and "taken" or the code's digest. Activity allows a code that is set aside for a redemption.
CODES = Check("codes", "a code that was given out is on one win, and the reverse", spans_databases=True)

# Key: draw id. Award expects each unit that it has put back, and strategy or activity finds it.
RESTOCKS = Check(
    "restocks", "a unit returns to stock once, and only from a win that is not owed", spans_databases=True
)

# Key: user, and how often they have been frozen or unfrozen. Credit expects every copy to have that count.
FREEZES = Check("freezes", "every service knows who is frozen, and each has a request", spans_databases=True)


def freeze_facts(view: View, frozen_users: FrozenUsers) -> Iterator[Fact]:
    """Of a service's copy of the list."""
    for state in view.scan(frozen_users.table):
        yield FREEZES.finds((state.id, state.changes), row_name(frozen_users.table, state))


def recent_freezes(frozen_users: FrozenUsers, since: Micros) -> Rows:
    return stamped(frozen_users.table, "updated_at", since)

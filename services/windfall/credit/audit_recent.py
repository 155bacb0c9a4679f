"""The rows that the routine audit reads: new entries and verdicts, and the accounts that they belong to."""

from collections.abc import Iterator

from windfall.audit.excerpts import Excerpt, Rows, having, keys_in, stamped
from windfall.audit.shared import recent_freezes
from windfall.credit.tables import (
    accounts,
    budgets,
    entries,
    expired_lots,
    freeze_requests,
    frozen_users,
    lots,
    shortfalls,
    verdicts,
    waivers,
)
from windfall.store import View
from windfall.values import Micros

_ACCOUNT = ("user_id", "unit")


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    posted, owed = stamped(entries, "created_at", since), stamped(shortfalls, "reversed_at", since)
    waived = stamped(waivers, "created_at", since)
    yield [posted, waived, stamped(verdicts, "created_at", since), Rows(budgets.table)]
    yield [recent_freezes(frozen_users, since), stamped(freeze_requests, "created_at", since)]
    for keys in keys_in(view, *(rows.by(*_ACCOUNT) for rows in (posted, owed, waived))):
        yield [having(table, _ACCOUNT, keys) for table in (accounts, lots, expired_lots)]

    # Shortfalls are recounted from their account's whole ledger, but only if an entry can concern them.
    entry = entries.c
    may_pay = posted.only(
        (entry.spend_number > 0) | (entry.shortfall_paid > 0) | (entry.operation == "reclaim")
    )
    for keys in keys_in(view, may_pay.by(*_ACCOUNT), owed.by(*_ACCOUNT)):
        found = Excerpt(view, [having(shortfalls, _ACCOUNT, keys)]).select(shortfalls)
        if debtors := sorted({(each.user_id, each.unit) for each in found}):
            yield [having(table, _ACCOUNT, debtors) for table in (shortfalls, entries)]

"""The audit's recount of shortfalls, from the entries of each account that has ever had one."""

from collections.abc import Iterator

import sqlalchemy as sa

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import TAKEBACKS
from windfall.credit.domain.ledger import Entry
from windfall.credit.domain.shortfalls import Shortfall
from windfall.credit.tables import entries, shortfalls
from windfall.sharding import slot_of
from windfall.store import View
from windfall.values import origin_of

SHORTFALLS = Check(
    "shortfalls", "a shortfall is what was due less what was taken, and the right credit paid it"
)

PAYMENT_ORIGIN = origin_of("credit")


def payment_facts(payment: Entry, row: str) -> Iterator[Fact]:
    cause_id, _, shortfall_id = payment.request_id.partition(":")
    yield SHORTFALLS.finds((payment.user_id, cause_id), row, -payment.amount)
    yield SHORTFALLS.finds((payment.user_id, shortfall_id, payment.source_id), row, -payment.amount)


def shortfall_facts(view: View) -> Iterator[Fact]:
    for part in view.parts(shortfalls):
        owners = view.connection.execute(sa.select(part.c.user_id, part.c.unit).distinct()).all()
        for user_id, unit in owners:
            owed = view.select(shortfalls, shortfalls.c.user_id == user_id, shortfalls.c.unit == unit)
            since = entries.c.number > min(each.entries_before for each in owed)
            own = entries.c.user_id == user_id, entries.c.unit == unit, since
            ledger = view.select(entries, *own, slot=slot_of(user_id), order_by=[entries.c.number])
            yield from recount(owed, ledger)


def recount(owed: list[Shortfall], ledger: list[Entry]) -> Iterator[Fact]:
    """`ledger` is one account's entries in order, from its first shortfall at the latest."""
    left = {each.source_id: each.due - each.waived for each in owed}
    payable: set[str] = set()  # by the latest entry that added credit
    for entry in ledger:
        row = row_name(entries, entry)
        if entry.amount > 0:
            payable = {each.source_id for each in owed if _must_pay(entry, each)}
            expected = min(entry.amount, sum(left[source_id] for source_id in payable))
            # During an upgrade, release 0.1.0 posts entries that name no Spend and pay nothing.
            if entry.shortfall_paid != expected and (entry.shortfall_paid or entry.spend_number):
                yield SHORTFALLS.broken(
                    row, f"paid {entry.shortfall_paid} of shortfalls, and owed {expected}"
                )
        elif entry.operation == "reclaim" and entry.source_id in left:
            left[entry.source_id] += entry.amount
            if entry.origin == PAYMENT_ORIGIN and entry.source_id not in payable:
                yield SHORTFALLS.broken(row, "took credit that did not cause the shortfall")

    for each in owed:
        row = row_name(shortfalls, each)
        yield TAKEBACKS.finds((each.user_id, each.source_id, each.unit, each.due), row)
        yield SHORTFALLS.finds((each.user_id, each.unit, "unpaid"), row, each.unpaid)
        yield SHORTFALLS.allows((each.user_id, each.id, each.source_id), row, each.due)
        if each.unpaid != left[each.source_id] or each.unpaid < 0:
            yield SHORTFALLS.broken(
                row, f"has {each.unpaid} unpaid, and the ledger leaves {left[each.source_id]}"
            )


def _must_pay(entry: Entry, shortfall: Shortfall) -> bool:
    was_away = entry.spend_number in range(1, shortfall.entries_before + 1)
    return entry.number > shortfall.entries_before and (was_away or shortfall.from_earnings)

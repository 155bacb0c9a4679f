"""What the statement counts of past entries, by campaign."""

from collections.abc import Iterator

import sqlalchemy as sa

from windfall.credit.domain.ledger import Entry
from windfall.credit.tables import entries, shortfalls
from windfall.store import Key, View
from windfall.summaries import Summary, Tally, TallyScope, Timeline
from windfall.summaries.stretches import floor
from windfall.values import DAY, origin_of

IS_SHORTFALL_PAYMENT = (entries.c.origin == origin_of("credit")) & (entries.c.operation == "reclaim")

_ENTRIES = Timeline(entries, "created_at")


def _tally_entries(view: View, scope: TallyScope) -> Iterator[Tally]:
    entry = entries.c
    amount = sa.func.abs(entry.amount)
    return _ENTRIES.tally(view, scope, owner=entry.campaign, amount=amount, by=entry_labels())


def entry_labels() -> list[sa.ColumnElement[str]]:
    """An entry's unit, the kind of its source, and its operation."""
    entry = entries.c
    ours = sa.func.substr(entry.origin, 1, len(origin_of(""))) == origin_of("")
    # A caller may use the same source kinds as our services do, so its entries are all counted as "caller".
    kind = sa.case((ours, entry.source_kind), else_="caller").label("kind")
    return [entry.unit, kind, entry.operation]


def _tally_shortfall_payments(view: View, scope: TallyScope) -> Iterator[Tally]:
    """The labels are the unit, and the start of the day of the reversal, in UTC."""
    where = *_ENTRIES.within(scope.stretch), *scope.owned_by(entries.c.campaign), IS_SHORTFALL_PAYMENT
    payments = view.select(entries, *where, index=("created_at",))
    view.load(shortfalls, map(shortfall_paid_by, payments))
    for paid in payments:
        if shortfall := view.get(shortfalls, shortfall_paid_by(paid)):
            labels = paid.unit, floor(shortfall.reversed_at, DAY)
            yield Tally(paid.campaign, floor(paid.created_at, scope.step), labels, 1, -paid.amount)


def shortfall_paid_by(payment: Entry) -> Key:
    return payment.user_id, payment.unit, payment.request_id.rpartition(":")[2]


ENTRIES = Summary("entries", _ENTRIES, _tally_entries)
SHORTFALL_PAYMENTS = Summary("shortfall paid", _ENTRIES, _tally_shortfall_payments)
SUMMARIES = ENTRIES, SHORTFALL_PAYMENTS

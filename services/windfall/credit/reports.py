"""What credit gives to reports and request look-ups."""

from collections import Counter
from collections.abc import Iterator
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from windfall.credit.domain.ledger import Entry
from windfall.credit.summaries import (
    ENTRIES,
    EXPIRING,
    FIRST_USER,
    IS_SHORTFALL_PAYMENT,
    SHORTFALL_PAYMENTS,
    entry_labels,
    shortfall_paid_by,
)
from windfall.credit.tables import entries, erasures, freeze_requests, shortfalls, verdicts
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, summed_figures
from windfall.sharding import slot_of
from windfall.store import View
from windfall.summaries import Stretch, read_tallies
from windfall.summaries.definition import sum_groups
from windfall.summaries.stretches import floor
from windfall.values import DAY, Micros, to_datetime


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    yield from summed_figures(view, scope, ENTRIES)
    yield from _shortfall_payments(view, scope)
    if scope.campaign is None:
        yield from _company_entries(view, scope)
    if scope.expiry_zone:
        yield from _expiring_by_month(view, scope)


def _expiring_by_month(view: View, scope: ReportScope) -> Iterator[Figure]:
    """Users' lots at the end of the period, which are the sum of all that entries had added and taken."""
    held: Counter[tuple[str, str]] = Counter()
    for tally in read_tallies(view, EXPIRING, scope.campaign, Stretch(0, scope.ends)):
        unit, last_valid = tally.labels
        held[unit, f"{to_datetime(last_valid, ZoneInfo(scope.expiry_zone)):%Y-%m}"] += tally.amount
    return (Figure(EXPIRING.name, unit, (month,), 1, amount) for (unit, month), amount in (+held).items())


def _company_entries(view: View, scope: ReportScope) -> Iterator[Figure]:
    """The part of "entries" that is not users'. It is a short read."""
    entry = entries.c
    where = entry.user_id < FIRST_USER, entry.created_at >= scope.begins, entry.created_at < scope.ends
    parts, amount = view.parts(entries, index=("user_id",)), sa.func.abs(entry.amount)
    for (unit, *labels), rows, total in sum_groups(view, parts, *where, amount=amount, by=entry_labels()):
        yield Figure("company entries", unit, tuple(labels), rows, total)


def _shortfall_payments(view: View, scope: ReportScope) -> Iterator[Figure]:
    """What the period's entries paid of shortfalls, by whether the reversal was in the period too."""
    name, first_day = SHORTFALL_PAYMENTS.name, floor(scope.begins, DAY)
    for tally in read_tallies(view, SHORTFALL_PAYMENTS, scope.campaign, Stretch(scope.begins, scope.ends)):
        unit, day = tally.labels
        yield Figure(name, unit, ("earlier" if day < first_day else "within",), tally.rows, tally.amount)
    # The summary knows only the day of a reversal, and the period may begin in the middle of one.
    for paid in _payments_of_reversals_in(view, scope, Stretch(first_day, scope.begins)):
        yield Figure(name, paid.unit, ("within",), -1, paid.amount)
        yield Figure(name, paid.unit, ("earlier",), 1, -paid.amount)


def _payments_of_reversals_in(view: View, scope: ReportScope, stretch: Stretch) -> Iterator[Entry]:
    owed, entry = shortfalls.c, entries.c
    where, index = [owed.reversed_at >= stretch.begins, owed.reversed_at < stretch.ends], "reversed_at"
    if scope.campaign is not None:
        where, index = [owed.campaign == scope.campaign, *where], "campaign"
    keys = set(map(shortfalls.key_of, view.select(shortfalls, *where, index=(index,))))
    for user_id in {key[0] for key in keys}:
        for paid in view.select(
            entries, entry.user_id == user_id, IS_SHORTFALL_PAYMENT, slot=slot_of(user_id)
        ):
            if shortfall_paid_by(paid) in keys and scope.begins <= paid.created_at < scope.ends:
                yield paid


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for entry in view.select(entries, entries.c.user_id == user_id, entries.c.request_id == request_id):
        yield RequestRecord(entry.operation.title(), entry.origin, "posted", [entry.id], entry.created_at)
    for each in view.select(verdicts, verdicts.c.user_id == user_id, verdicts.c.request_id == request_id):
        yield RequestRecord(each.operation.title(), each.origin, each.verdict, [], each.created_at)
    for change in view.select(
        freeze_requests, freeze_requests.c.user_id == user_id, freeze_requests.c.request_id == request_id
    ):
        rpc = f"{change.operation.title()}Users"
        yield RequestRecord(rpc, change.origin, _progress(change.tried_at), [], change.created_at)
    for erasure in view.select(erasures, erasures.c.user_id == user_id, erasures.c.request_id == request_id):
        yield RequestRecord("EraseUser", erasure.origin, _progress(erasure.tried_at), [], erasure.created_at)


def _progress(tried_at: Micros | None) -> str:
    return "done" if tried_at is None else "recorded"

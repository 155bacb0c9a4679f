"""What credit gives to reports and request look-ups."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from windfall.credit.domain.ledger import Entry
from windfall.credit.summaries import (
    ENTRIES,
    IS_SHORTFALL_PAYMENT,
    SHORTFALL_PAYMENTS,
    entry_labels,
    shortfall_paid_by,
)
from windfall.credit.tables import entries, erasures, freeze_requests, lots, shortfalls, verdicts
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, summed_figures
from windfall.sharding import slot_of
from windfall.store import View
from windfall.summaries import Stretch, read_tallies, step_of
from windfall.summaries.definition import sum_groups
from windfall.summaries.stretches import floor
from windfall.values import DAY, MINUTE, Micros, to_datetime

_FIRST_USER = "!"  # companies' accounts start with a space, and so sort before every user's
_MONTHS_START_ON = 15 * MINUTE  # a multiple of this, in every time zone


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    yield from summed_figures(view, scope, ENTRIES)
    yield from _shortfall_payments(view, scope)
    if scope.campaign is None:
        yield from _company_entries(view, scope)
    if scope.expiry_zone:
        yield from _expiring_by_month(view, scope)


def _expiring_by_month(view: View, scope: ReportScope) -> Iterator[Figure]:
    """Users' lots at the end of the period: those of now, with the entries since then undone."""

    def figure(unit: str, expires_at: Micros, amount: int) -> Figure:
        # Credit that expires at the first instant of a month can last be spent in the month before.
        month = f"{to_datetime(expires_at - 1, ZoneInfo(scope.expiry_zone)):%Y-%m}"
        return Figure("expiring", unit, (month,), 1, amount)

    lot, entry = lots.c, entries.c
    where = [lot.user_id >= _FIRST_USER, *([lot.campaign == scope.campaign] if scope.campaign else [])]
    by = lot.unit, step_of(lot.expires_at - sa.literal_column("1"), _MONTHS_START_ON)
    for (unit, step), _, amount in sum_groups(view, view.parts(lots), *where, amount=lot.amount, by=by):
        yield figure(unit, step + 1, amount)
    since = entry.created_at >= scope.ends, entry.portions.is_not(None), entry.user_id >= _FIRST_USER
    for part in view.parts(entries, index=("created_at",)):
        for later in map(entries.to_row, view.stream(part.select().where(*since))):
            for portion in (each for each in later.expiring if scope.campaign in (None, each.campaign)):
                yield figure(later.unit, portion.expires_at, portion.amount * (-1 if later.amount > 0 else 1))


def _company_entries(view: View, scope: ReportScope) -> Iterator[Figure]:
    """The part of "entries" that is not users'. It is a short read."""
    entry = entries.c
    where = entry.user_id < _FIRST_USER, entry.created_at >= scope.begins, entry.created_at < scope.ends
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

"""What the statement counts of past entries, by campaign."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import sqlalchemy as sa

from windfall.credit.domain.ledger import Entry
from windfall.credit.domain.lots import Portion
from windfall.credit.tables import entries, shortfalls
from windfall.store import Key, View
from windfall.summaries import Labels, Summary, Tally, TallyScope, Timeline
from windfall.summaries.stretches import floor
from windfall.values import DAY, HOUR, MINUTE, Micros, origin_of, to_datetime, to_micros
from windfall.values.lists import from_text

FIRST_USER = "!"  # companies' accounts start with a space, and so sort before every user's
_MONTHS_START_ON = 15 * MINUTE  # a multiple of this, in every time zone
_MAX_ZONE_OFFSET = 15 * HOUR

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


def _tally_expiring(view: View, scope: TallyScope) -> Iterator[Tally]:
    """What entries added to users' lots, less what they took. The owner is a lot's campaign, and the labels
    are its unit and a moment of the last month in which it can be spent."""
    entry = entries.c
    where = *_ENTRIES.within(scope.stretch), entry.portions.is_not(None), entry.user_id >= FIRST_USER
    query = sa.select(entry.created_at, entry.unit, entry.amount, entry.portions).where(*where)
    rows: Counter[tuple[str, Micros, Labels]] = Counter()
    amounts = rows.copy()
    for part in _ENTRIES.parts(view):
        for created_at, unit, amount, portions in view.stream(query.select_from(part)):
            for portion in from_text(Portion, portions):
                if scope.owner in (None, portion.campaign):
                    # Credit that expires at the first instant of a month can last be spent in the one before.
                    month = _moment_of_same_month(floor(portion.expires_at - 1, _MONTHS_START_ON))
                    key = portion.campaign, floor(created_at, scope.step), (unit, month)
                    rows[key] += 1
                    amounts[key] += portion.amount if amount > 0 else -portion.amount
    return (Tally(*key, rows[key], amounts[key]) for key in rows)


@lru_cache(maxsize=4096)
def _moment_of_same_month(moment: Micros) -> Micros:
    """In every time zone. Most of a month gives the same answer, so that a summary has few labels."""
    day = to_datetime(moment - _MAX_ZONE_OFFSET)
    if day.month != to_datetime(moment + _MAX_ZONE_OFFSET).month:
        return moment
    return floor(to_micros(day.replace(day=15)), DAY)


ENTRIES = Summary("entries", _ENTRIES, _tally_entries)
SHORTFALL_PAYMENTS = Summary("shortfall paid", _ENTRIES, _tally_shortfall_payments)
EXPIRING = Summary("expiring", _ENTRIES, _tally_expiring)
SUMMARIES = ENTRIES, SHORTFALL_PAYMENTS, EXPIRING

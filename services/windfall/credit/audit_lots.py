"""The audit's recount of credit that expires, from the portions that each entry names."""

from collections.abc import Iterator

import sqlalchemy as sa

from windfall.audit import Check, Fact, row_name
from windfall.credit.audit_shortfalls import PAYMENT_ORIGIN
from windfall.credit.domain.ledger import Account, Entry
from windfall.credit.domain.lots import UNDOABLE_KINDS
from windfall.credit.tables import accounts, expired_lots, lots, waivers
from windfall.store import View

LOTS = Check("lots", "each lot of expiring credit is the sum of its entries, and is part of its balance")
EXPIRIES = Check("expiries", "credit expires no sooner than its time, is not spent later, and is not renewed")


def account_facts(account: Account, row: str) -> Iterator[Fact]:
    yield LOTS.expects((*account[:2], "amount"), row, account.expiring)
    yield LOTS.expects((*account[:2], "count"), row, account.lots)
    if account.expiring > account.balance:
        yield LOTS.broken(row, "has more expiring credit than balance")


def lot_facts(view: View) -> Iterator[Fact]:
    """An empty lot is deleted, so lots go under their account's name, which a checkpoint sees again."""
    for owners, part in zip(view.parts(accounts), view.parts(lots), strict=False):
        own = (part.c.user_id == owners.c.user_id) & (part.c.unit == owners.c.unit)
        for next_expiry, *values in view.stream(
            sa.select(owners.c.next_expiry, part).select_from(part.outerjoin(owners, own))
        ):
            lot = lots.to_row(values)
            row = row_name(accounts, Account(*lot[:2]))
            yield LOTS.expects(lots.key_of(lot), row, lot.amount)
            yield LOTS.finds((*lot[:2], "amount"), row, lot.amount)
            yield LOTS.finds((*lot[:2], "count"), row)
            if lot.expires_at < (next_expiry or 0) or lot.expires_at < lot.due_at:
                yield EXPIRIES.broken(row, f"would not expire its lot of {lot.expires_at} in time")
    for expired in view.scan(expired_lots):
        yield EXPIRIES.expects(expired_lots.key_of(expired), row_name(expired_lots, expired), expired.amount)
    for waiver in view.scan(waivers):
        yield EXPIRIES.finds((waiver.user_id, *waiver[3:7]), row_name(waivers, waiver), -waiver.amount)


def portion_facts(entry: Entry, row: str) -> Iterator[Fact]:
    owner, portions, sign = (entry.user_id, entry.unit), entry.expiring, 1 if entry.amount > 0 else -1
    total, is_expiry = sum(each.amount for each in portions), entry.operation == "expire"
    if total > abs(entry.amount) or (is_expiry and total != -entry.amount):
        yield LOTS.broken(row, f"has portions that come to {total}")
    for portion in portions:
        yield LOTS.finds((*owner, *portion[:4]), row, sign * portion.amount)
        has_expired = portion.expires_at <= entry.created_at
        if is_expiry and not has_expired:
            yield EXPIRIES.broken(row, "expired credit before its time")
        elif is_expiry and portion.kind in UNDOABLE_KINDS:
            yield EXPIRIES.finds((*owner, *portion[1:4]), row, portion.amount)
        elif has_expired and sign < 0 and entry.origin != PAYMENT_ORIGIN:
            yield EXPIRIES.broken(row, "took credit that had expired")
        if entry.operation == "spend":
            yield EXPIRIES.allows((*owner, entry.number, portion.first_expiry), row, portion.amount)
        elif entry.spend_number:
            yield EXPIRIES.finds((*owner, entry.spend_number, portion.first_expiry), row, portion.amount)

"""Writes one entry of the ledger."""

from collections.abc import Sequence

from windfall.api.credit.v1.events_pb2 import EntryPosted
from windfall.credit.domain.ledger import Account, Entry, Operation, Purpose
from windfall.credit.domain.lots import Portion
from windfall.credit.ledger.messages import entry_message
from windfall.credit.tables import accounts, entries
from windfall.store import IdempotencyKey, Tx
from windfall.values.lists import to_text


def post_entry(
    tx: Tx,
    account: Account,
    operation: Operation,
    idempotency_key: IdempotencyKey,
    amount: int,
    purpose: Purpose,
    spend_number: int = 0,
    shortfall_paid: int = 0,
    portions: Sequence[Portion] = (),
) -> Entry:
    """Write the entry, its event and the account together. The account already includes the amount."""
    entry = Entry(
        account.user_id,
        idempotency_key.origin,
        operation,
        idempotency_key.id,
        idempotency_key.digest,
        tx.new_id(),
        account.unit,
        amount,
        account.balance,
        account.entries,
        account.updated_at,
        *purpose,
        spend_number,
        shortfall_paid,
        to_text(portions),
    )
    tx.put(accounts, account)
    tx.emit(entry.user_id, EntryPosted(entry=entry_message(entry)))
    return tx.add(entries, entry)

"""What all writes share: an entry, its account and its event are written together."""

from typing import NamedTuple

from windfall.api.credit.v1.events_pb2 import EntryPosted
from windfall.credit.domain import Account, Entry, Operation, Purpose, Ruling, Verdict
from windfall.credit.messages import entry_message
from windfall.credit.tables import accounts, entries, verdicts
from windfall.store import IdempotencyKey, Key, Tx, digest


class Transfer(NamedTuple):
    """A Grant, a Spend or a Reclaim."""

    request: IdempotencyKey
    user_id: str
    unit: str
    amount: int
    purpose: Purpose

    @classmethod
    def of(
        cls, origin: str, request_id: str, user_id: str, unit: str, amount: int, purpose: Purpose
    ) -> "Transfer":
        return cls(
            IdempotencyKey(origin, request_id, digest(unit, amount, *purpose)), user_id, unit, amount, purpose
        )

    def key(self, operation: Operation) -> Key:
        return self.user_id, self.request.origin, operation, self.request.id


class Posted(NamedTuple):
    entry: Entry
    replayed: bool


def lock_accounts(tx: Tx, transfers: list[Transfer]) -> None:
    tx.claim(accounts, (Account(each.user_id, each.unit) for each in transfers))


def post(
    tx: Tx, account: Account, operation: Operation, request: IdempotencyKey, amount: int, purpose: Purpose
) -> Entry:
    """Record the movement that left the account as it is."""
    entry = Entry(
        account.user_id,
        request.origin,
        operation,
        request.id,
        request.digest,
        tx.new_id(),
        account.unit,
        amount,
        account.balance,
        account.entries,
        account.updated_at,
        *purpose,
    )
    tx.put(accounts, account)
    tx.emit(entry.user_id, EntryPosted(entry=entry_message(entry)))
    return tx.add(entries, entry)


def remember(tx: Tx, key: Key, verdict: Ruling, request_digest: int = 0, balance: int = 0) -> None:
    tx.add(verdicts, Verdict._make((*key, request_digest, verdict, balance, tx.now)))

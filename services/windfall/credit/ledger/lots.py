"""The changes that a batch makes to its accounts' lots. Each use case first expires what is overdue."""

from collections.abc import Iterable, Sequence
from itertools import chain, takewhile

from windfall.credit.domain.ledger import Account, Purpose
from windfall.credit.domain.lots import (
    NO_RULES,
    UNDOABLE_KINDS,
    ExpiredLot,
    Lot,
    Portion,
    RulesByUnit,
    UnitRules,
)
from windfall.credit.ledger.entries import post_entry
from windfall.credit.ledger.lot_reader import LotReader
from windfall.credit.tables import accounts, expired_lots, lots
from windfall.store import IdempotencyKey, Key, Tx
from windfall.values import origin_of
from windfall.values.expiry import slice_of, total_of

EXPIRY_SOURCE_ID = "expiry"


class Lots:
    """The methods that take an account return it changed, and the caller posts it with its entry."""

    def __init__(self, tx: Tx, account_keys: Iterable[Key], rules: RulesByUnit | None = None) -> None:
        """The batch has locked the accounts. Most batches have none with lots, and read nothing here."""
        self._tx, self._rules = tx, rules or {}
        found = (tx.one(accounts, key) for key in set(account_keys))
        self.reader = LotReader(tx, [account for account in found if account.lots])
        overdue = (lot for lot in self.reader.read_ahead if lot.expires_at <= tx.now)
        tx.load(
            expired_lots, (expired_key(lot, lot.portion) for lot in overdue if lot.kind in UNDOABLE_KINDS)
        )

    def rules_of(self, unit: str) -> UnitRules:
        return self._rules.get(unit, NO_RULES)

    def current(self, account_key: Key) -> Account:
        """The account, once an entry has been posted for each of its lots that has expired."""
        tx, account = self._tx, self._tx.one(accounts, account_key)
        if not account.lots or account.next_expiry > (now := max(tx.now, account.updated_at)):
            return account
        overdue = [
            lot.portion
            for lot in takewhile(lambda lot: lot.expires_at <= now, self.reader.soonest_first(account))
        ]
        undoable = [portion for portion in overdue if portion.kind in UNDOABLE_KINDS]
        tx.load(expired_lots, (expired_key(account, portion) for portion in undoable))
        for portion in overdue:
            account = self.take(account.spend(portion.amount, now), [portion])
            idempotency_key = IdempotencyKey(origin_of("credit"), tx.new_id(), digest=0)
            purpose = Purpose(portion.kind, EXPIRY_SOURCE_ID, portion.campaign)
            post_entry(tx, account, "expire", idempotency_key, -portion.amount, purpose, portions=[portion])
        for portion in undoable:
            key = expired_key(account, portion)
            before = tx.get(expired_lots, key) or ExpiredLot(*key)
            tx.put(expired_lots, before._replace(amount=before.amount + portion.amount))
        return account

    def soonest(self, account: Account, amount: int) -> list[Portion]:
        """What a spend of this amount takes from lots. Any rest comes from credit that never expires."""
        return (
            slice_of((lot.portion for lot in self.reader.soonest_first(account)), 0, amount)
            if account.lots
            else []
        )

    def own_first(self, account: Account, amount: int, granted: Sequence[Portion]) -> list[Portion]:
        """What the undoing of a grant takes: credit like that which was granted, and then as a spend does."""
        if not granted:
            return self.soonest(account, max(amount - (account.balance - account.expiring), 0))
        own = self.reader.of_grant(account, granted[0])
        others = (lot for lot in self.reader.soonest_first(account) if lot not in own)
        return sorted(slice_of((lot.portion for lot in chain(own, others)), 0, amount))

    def add(self, account: Account, portions: Sequence[Portion]) -> Account:
        self.reader.load(account, [(*account[:2], *portion[:4]) for portion in portions])
        for portion in portions:
            key = *account[:2], *portion[:4]
            if lot := self.reader.get(key):
                self.reader.put(lot._replace(amount=lot.amount + portion.amount))
            else:
                remind_at = portion.expires_at - self.rules_of(account.unit).remind_before
                self.reader.put(Lot(*key, portion.amount, due_at=remind_at))
            account = account._replace(
                expiring=account.expiring + portion.amount,
                lots=account.lots + (lot is None),
                next_expiry=min(account.next_expiry, portion.expires_at)
                if account.lots
                else portion.expires_at,
            )
        return account

    def take(self, account: Account, portions: Sequence[Portion]) -> Account:
        if not portions:
            return account
        emptied = 0
        for portion in portions:
            lot = self._tx.one(lots, key := (*account[:2], *portion[:4]))
            if lot.amount > portion.amount:
                self.reader.put(lot._replace(amount=lot.amount - portion.amount))
            else:
                self._tx.delete(lots, key)
                emptied += 1
        left = account.lots - emptied
        next_expiry = next(self.reader.soonest_first(account)).expires_at if left else 0
        return account._replace(
            expiring=account.expiring - total_of(portions), lots=left, next_expiry=next_expiry
        )


def expired_key(owner: Account | Lot, portion: Portion) -> Key:
    return owner.user_id, owner.unit, portion.first_expiry, portion.campaign, portion.kind

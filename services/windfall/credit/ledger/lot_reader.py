"""Reading an account's lots in order, and only as far as a transaction needs them."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from windfall.credit.domain.ledger import Account
from windfall.credit.domain.lots import Lot, Portion
from windfall.credit.tables import lots
from windfall.rpc.paging import after_position
from windfall.store import Key, Tx
from windfall.values import Micros

FEW_LOTS = 32  # a batch reads all the lots of the accounts that have no more, in one statement
FIRST_READ = 4  # of a larger account's lots. Most spends need one or two.
_ORDER = [getattr(lots.c, name) for name in lots.key[2:]]


@dataclass
class _Keys:
    """Of the lots of one account that the batch has read or added. Some may have been deleted since."""

    is_whole: bool
    known: list[Key] = field(default_factory=list)  # in order
    read_through: Key = ()


class LotReader:
    """`Tx.select` sees only what is committed, so this merges in the lots that the batch has added."""

    def __init__(self, tx: Tx, holders: Sequence[Account]) -> None:
        """`holders` are the batch's accounts that have lots, all of them locked."""
        self._tx = tx
        self._keys: dict[Key, _Keys] = {
            account[:2]: _Keys(is_whole=account.lots <= FEW_LOTS) for account in holders
        }
        self.read_ahead: list[Lot] = []
        for unit in {account.unit for account in holders}:
            if users := [each.user_id for each in holders if each.unit == unit and each.lots <= FEW_LOTS]:
                self.read_ahead += tx.select(lots, lots.c.user_id.in_(users), lots.c.unit == unit)
        self._remember(self.read_ahead)

    def soonest_first(self, account: Account) -> Iterator[Lot]:
        keys = self._keys_of(account[:2])
        position = bisect_left(keys.known, (*account[:2], account.next_expiry))  # all before it are deleted
        while True:
            if position < len(keys.known) and (keys.is_whole or keys.known[position] <= keys.read_through):
                if lot := self._tx.get(lots, keys.known[position]):
                    yield lot
                position += 1
            elif keys.is_whole:
                return
            else:
                self._read_more(account, keys)

    def expiring_at(self, account: Account, expires_at: Micros) -> list[Lot]:
        keys, first = self._keys_of(account[:2]), (*account[:2], expires_at)
        if not keys.is_whole:
            self._remember(self._tx.select(lots, *_of(account), lots.c.expires_at == expires_at))
        start, end = (bisect_left(keys.known, key) for key in (first, (*account[:2], expires_at + 1)))
        return [lot for key in keys.known[start:end] if (lot := self._tx.get(lots, key))]

    def of_grant(self, account: Account, granted: Portion) -> list[Lot]:
        """The lot that a grant went into, and any that a grace period has made of it."""
        keys = self._keys_of(account[:2])
        if not keys.is_whole:
            self._remember(self._tx.select(lots, *_of(account), lots.c.first_expiry == granted.first_expiry))
        return [lot for key in keys.known if key[3:] == granted[1:4] and (lot := self._tx.get(lots, key))]

    def load(self, account: Account, wanted: list[Key]) -> None:
        if not self._keys_of(account[:2]).is_whole:
            self._tx.load(lots, wanted)

    def get(self, key: Key) -> Lot | None:
        keys = self._keys_of(key[:2])
        return None if keys.is_whole and not _has(keys.known, key) else self._tx.get(lots, key)

    def put(self, lot: Lot) -> None:
        self._note(self._tx.put(lots, lot))

    def _read_more(self, account: Account, keys: _Keys) -> None:
        """Each read is larger than all before it, so a large spend takes few statements."""
        where = _of(account)
        if keys.read_through:
            where.append(after_position(_ORDER, keys.read_through[2:], descending=False))
        limit = FIRST_READ + 4 * len(keys.known)
        self._remember(found := self._tx.select(lots, *where, order_by=_ORDER, limit=limit))
        keys.is_whole = len(found) < limit
        keys.read_through = lots.key_of(found[-1]) if found else keys.read_through

    def _remember(self, found: list[Lot]) -> None:
        self._tx.remember(lots, found)
        for lot in found:
            self._note(lot)

    def _note(self, lot: Lot) -> None:
        known, key = self._keys_of(lot[:2]).known, lots.key_of(lot)
        if not _has(known, key):
            insort(known, key)

    def _keys_of(self, account_key: Key) -> _Keys:
        return self._keys.setdefault(account_key, _Keys(is_whole=True))


def _of(account: Account) -> list[sa.ColumnElement[bool]]:
    return [lots.c.user_id == account.user_id, lots.c.unit == account.unit]


def _has(keys: list[Key], key: Key) -> bool:
    position = bisect_left(keys, key)
    return keys[position : position + 1] == [key]

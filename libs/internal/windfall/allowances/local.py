"""A holder's side: its slices, and spending from them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from windfall.errors import Refusal
from windfall.store import Key, Schema, Table, Tx


class AllowanceUpdate(NamedTuple):
    """What the pool tells a holder."""

    owner: str
    unit: str
    revision: int
    handed: int
    most: int
    give_back: bool = False


class Allowance(NamedTuple):
    owner: str
    unit: str
    revision: int = 0  # of the pool's total; 0 until the pool has spoken
    received: int = 0
    returned: int = 0
    spent: int = 0
    most: int = 0  # no more than this is left in all the slices and the pool together

    @property
    def left(self) -> int:
        return self.received - self.returned - self.spent

    def under(self, terms: AllowanceUpdate) -> Self:
        received = max(self.received, terms.handed)
        if terms.revision == self.revision:
            returned = received - self.spent if terms.give_back else self.returned
            return self._replace(received=received, returned=returned, most=min(self.most, terms.most))
        # What was cut from another total may be too much for this one.
        revision, most = max((self.revision, self.most), (terms.revision, terms.most))
        return self._replace(revision=revision, received=received, returned=received - self.spent, most=most)


class AllowanceExhausted(Refusal):
    """The slice is too small, and the pool may have more. Callers never see it: `Refiller` asks again."""

    def __init__(self, key: Key, amount: int) -> None:
        super().__init__(f"{key} needs {amount} more")
        self.key, self.amount = key, amount


class LocalAllowance:
    """One transaction's slices, locked."""

    def __init__(self, tx: Tx, table: Table[Allowance], keys: Iterable[Key]) -> None:
        self._tx, self._table = tx, table
        self._short: set[Key] = set()
        tx.lock(table, keys)

    def slice(self, key: Key) -> Allowance:
        return self._tx.get(self._table, key) or Allowance(*key)

    def holds(self, key: Key) -> bool:
        """Whether there is such a limit at all."""
        return self._tx.get(self._table, key) is not None

    def affords(self, key: Key, amount: int) -> bool:
        """Raises AllowanceExhausted if only the pool can tell. So do all later calls, to keep their order."""
        own = self.slice(key)
        if key not in self._short:
            if amount <= own.left:
                return True
            if own.revision and amount > own.most:
                return False
        self._short.add(key)
        raise AllowanceExhausted(key, amount)

    def spend(self, key: Key, amount: int) -> None:
        own = self.slice(key)
        assert amount <= own.left
        self._tx.put(self._table, own._replace(spent=own.spent + amount, most=max(own.most - amount, 0)))


def allowance_table(schema: Schema) -> Table[Allowance]:
    return schema.everywhere(
        "slices", Allowance, lambda held: Allowance(held.owner, held.unit), key=("owner", "unit")
    )


def adjust(tx: Tx, commands: list[tuple[Table[Allowance], AllowanceUpdate]]) -> list[Allowance]:
    """The use case by which a holder takes the pool's word."""
    [table] = {table for table, _ in commands}
    tx.claim(table, [Allowance(terms.owner, terms.unit) for _, terms in commands])
    return [tx.put(table, tx.one(table, terms[:2]).under(terms)) for _, terms in commands]

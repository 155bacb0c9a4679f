"""The pool's side: its total, and what each holder has had of it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from windfall.allowances.local import Allowance, AllowanceUpdate
from windfall.store import Database, Key, Schema, Tx, View

# A slice is this fraction of what is free, so slices shrink as the total runs out.
SLICE_DIVISOR = 8


class Pool(NamedTuple):
    owner: str
    unit: str
    total: int = 0
    revision: int = 0
    peak: int = 0  # the greatest total that it has had


class Account(NamedTuple):
    """`returned` and `spent` are as the holder last told them, so the true ones can only be greater."""

    owner: str
    unit: str
    holder: str
    handed: int = 0
    returned: int = 0
    spent: int = 0


class PoolTables:
    """The tables, in a service's catalog."""

    def __init__(self, schema: Schema) -> None:
        self.table = schema.catalog("pools", Pool, key=("owner", "unit"))
        self.accounts = schema.catalog("pool_accounts", Account, key=("owner", "unit", "holder"))

    def set_total(self, tx: Tx, key: Key, total: int) -> None:
        """It binds the holders once `AllowancePool.publish` has told them."""
        tx.lock(self.table, [key])
        known = tx.get(self.table, key)
        pool = known or Pool(*key)
        if not known or total != known.total:
            pool = pool._replace(total=total, revision=pool.revision + 1, peak=max(pool.peak, total))
            (tx.put if known else tx.add)(self.table, pool)


@dataclass(frozen=True)
class AllowancePool:
    pools: PoolTables
    catalog: Database
    holders: Sequence[str]
    tell: Callable[[str, AllowanceUpdate], Awaitable[Allowance]]

    async def publish(self, key: Key) -> int:
        """Tell every holder the total as it now is. Returns what they have spent."""
        return sum(each.spent for each in await self._consult(key, self.holders))

    async def refill(self, key: Key, holder: str, need: int) -> None:
        """Leave the holder with as much of `need` as there is, and knowing how much there can be."""
        await self._consult(key, [holder])
        if not await self.catalog.write(_hand, (self, key, holder, need), critical=True):
            await self._consult(key, [other for other in self.holders if other != holder], give_back=True)
            await self.catalog.write(_hand, (self, key, holder, need), critical=True)
        await self._consult(key, [holder])

    def books(self, key: Key, view: View) -> tuple[Pool, dict[str, Account]]:
        # The pool first: the accounts then hold all that was cut from any total older than its own.
        pool = view.one(self.pools.table, key)
        view.load(self.pools.accounts, [(*key, holder) for holder in self.holders])
        return pool, {
            h: view.get(self.pools.accounts, (*key, h)) or Account(key[0], key[1], h) for h in self.holders
        }

    async def _consult(self, key: Key, holders: Sequence[str], *, give_back: bool = False) -> list[Allowance]:
        pool, accounts = await self.catalog.read(partial(self.books, key))
        most = max(pool.total - sum(each.spent for each in accounts.values()), 0)

        async def consult(holder: str) -> Allowance:
            terms = AllowanceUpdate(
                pool.owner, pool.unit, pool.revision, accounts[holder].handed, most, give_back
            )
            answer = await self.tell(holder, terms)
            await self.catalog.write(_note, (self, key, holder, answer), critical=True)
            return answer

        return await asyncio.gather(*map(consult, holders))


def _note(tx: Tx, answers: list[tuple[AllowancePool, Key, str, Allowance]]) -> list[None]:
    tx.lock(answers[0][0].pools.table, [key for _, key, _, _ in answers])
    for treasury, key, holder, answer in answers:
        own = treasury.books(key, tx)[1][holder]
        noted = own._replace(returned=max(own.returned, answer.returned), spent=max(own.spent, answer.spent))
        if noted != own:
            tx.put(treasury.pools.accounts, noted)
    return [None] * len(answers)


def _hand(tx: Tx, asked: list[tuple[AllowancePool, Key, str, int]]) -> list[bool]:
    """Says whether each holder now has enough."""
    tx.lock(asked[0][0].pools.table, [key for _, key, _, _ in asked])
    enough = []
    for treasury, key, holder, need in asked:
        pool, accounts = treasury.books(key, tx)
        own = accounts[holder]
        lacking = need - (own.handed - own.returned - own.spent)
        free = max(pool.total - sum(each.handed - each.returned for each in accounts.values()), 0)
        if lacking > 0 and free:
            more = min(max(lacking, free // SLICE_DIVISOR), free)
            tx.put(treasury.pools.accounts, own._replace(handed=own.handed + more))
        enough.append(lacking <= free)
    return enough

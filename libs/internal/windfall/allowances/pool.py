"""The pool's side: a limit's total, and how much of it each holder has been granted."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from windfall.allowances.local import Allowance, AllowanceUpdate
from windfall.store import Database, Key, Schema, Tx, View, metric_label

# A grant is this fraction of what is free, so grants shrink as the total runs out.
GRANT_DIVISOR = 8


class Pool(NamedTuple):
    owner: str
    unit: str
    total: int = 0
    revision: int = 0
    peak: int = 0  # the greatest total that it has had


class PoolAccount(NamedTuple):
    """What one holder was granted. `returned` and `spent` are from its last report, so they may lag."""

    owner: str
    unit: str
    holder: str
    handed: int = 0
    returned: int = 0
    spent: int = 0


class PoolTables:
    """The pool's tables, in a service's catalog database."""

    def __init__(self, schema: Schema) -> None:
        self.table = schema.catalog("pools", Pool, key=("owner", "unit"))
        self.accounts = schema.catalog("pool_accounts", PoolAccount, key=("owner", "unit", "holder"))

    def set_total(self, tx: Tx, key: Key, total: int) -> None:
        """The holders obey the new total only after `AllowancePool.publish` has sent it to them."""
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
    send_update: Callable[[str, AllowanceUpdate], Awaitable[Allowance]]

    async def publish(self, key: Key) -> int:
        """Send the current total to every holder. Returns what they have spent."""
        return sum(each.spent for each in await self._sync_holders(key, self.holders))

    async def refill(self, key: Key, holder: str, need: int) -> None:
        """Grant the holder as much of `need` as possible, and tell it how much of the limit can be left."""
        await self._sync_holders(key, [holder])
        if not await self.catalog.write(_grant_allowances, (self, key, holder, need), critical=True):
            await self._sync_holders(
                key, [other for other in self.holders if other != holder], give_back=True
            )
            await self.catalog.write(_grant_allowances, (self, key, holder, need), critical=True)
        await self._sync_holders(key, [holder])

    def read_accounts(self, key: Key, view: View) -> tuple[Pool, dict[str, PoolAccount]]:
        # Read the pool first. The accounts then include every grant that was made under an older total.
        pool = view.one(self.pools.table, key)
        view.load(self.pools.accounts, [(*key, holder) for holder in self.holders])
        return pool, {
            h: view.get(self.pools.accounts, (*key, h)) or PoolAccount(key[0], key[1], h)
            for h in self.holders
        }

    async def _sync_holders(
        self, key: Key, holders: Sequence[str], *, give_back: bool = False
    ) -> list[Allowance]:
        """Send each holder an update, and record the report that it answers with."""
        pool, accounts = await self.catalog.read(partial(self.read_accounts, key))
        most = max(pool.total - sum(each.spent for each in accounts.values()), 0)

        async def sync_holder(holder: str) -> Allowance:
            update = AllowanceUpdate(
                pool.owner, pool.unit, pool.revision, accounts[holder].handed, most, give_back
            )
            report = await self.send_update(holder, update)
            await self.catalog.write(_record_reports, (self, key, holder, report), critical=True)
            return report

        return await asyncio.gather(*map(sync_holder, holders))


@metric_label("note")
def _record_reports(tx: Tx, reports: list[tuple[AllowancePool, Key, str, Allowance]]) -> list[None]:
    tx.lock(reports[0][0].pools.table, [key for _, key, _, _ in reports])
    for allowance_pool, key, holder, report in reports:
        account = allowance_pool.read_accounts(key, tx)[1][holder]
        updated = account._replace(
            returned=max(account.returned, report.returned), spent=max(account.spent, report.spent)
        )
        if updated != account:
            tx.put(allowance_pool.pools.accounts, updated)
    return [None] * len(reports)


@metric_label("hand")
def _grant_allowances(tx: Tx, requests: list[tuple[AllowancePool, Key, str, int]]) -> list[bool]:
    """Grant from what is free. Returns whether each holder now has enough."""
    tx.lock(requests[0][0].pools.table, [key for _, key, _, _ in requests])
    enough = []
    for allowance_pool, key, holder, need in requests:
        pool, accounts = allowance_pool.read_accounts(key, tx)
        account = accounts[holder]
        shortfall = need - (account.handed - account.returned - account.spent)
        free = max(pool.total - sum(each.handed - each.returned for each in accounts.values()), 0)
        if shortfall > 0 and free:
            more = min(max(shortfall, free // GRANT_DIVISOR), free)
            tx.put(allowance_pool.pools.accounts, account._replace(handed=account.handed + more))
        enough.append(shortfall <= free)
    return enough

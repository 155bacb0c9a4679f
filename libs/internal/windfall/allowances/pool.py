"""The pool's side: a limit's total, and how much of it each holder has been granted."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import sqlalchemy as sa

from windfall.allowances.local import Allowance, AllowanceUpdate
from windfall.concurrency import finish_all
from windfall.errors import Transient
from windfall.store import Database, Key, Schema, Tx, View, metric_label
from windfall.store.polls import parts_of
from windfall.values import Micros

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


class Publication(NamedTuple):
    """The saga that sends a pool's total to its holders. Each new total begins it again."""

    owner: str
    unit: str
    revision: int = 0
    created_at: Micros = 0
    tried_at: Micros | None = None  # None once every holder has this revision

    def begin(self, revision: int, now: Micros) -> Self:
        waiting_since = now if self.tried_at is None else self.created_at
        return self._replace(revision=revision, created_at=waiting_since, tried_at=now)

    def finish(self, revision: int) -> Self:
        return self._replace(revision=revision, tried_at=None) if revision >= self.revision else self


class PoolTables:
    """The pool's tables, in a service's catalog database."""

    def __init__(self, schema: Schema) -> None:
        self.table = schema.catalog("pools", Pool, key=("owner", "unit"))
        self.accounts = schema.catalog("pool_accounts", PoolAccount, key=("owner", "unit", "holder"))
        self.publications = schema.catalog("publications", Publication, key=("owner", "unit"))

    def set_total(self, tx: Tx, key: Key, total: int) -> None:
        """The holders obey the new total once `publish_total` or its recovery worker has sent it."""
        tx.lock(self.table, [key])
        known = tx.get(self.table, key)
        pool = known or Pool(*key)
        if not known or total != known.total:
            pool = pool._replace(total=total, revision=pool.revision + 1, peak=max(pool.peak, total))
            (tx.put if known else tx.add)(self.table, pool)
            tx.lock(self.publications, [key])
            publication = tx.get(self.publications, key) or Publication(*key)
            tx.put(self.publications, publication.begin(pool.revision, tx.now))

    async def has_unpublished(self, catalog: Database) -> bool:
        """Whether `unpublished` would find any."""
        [pools], [publications] = parts_of(catalog, self.table), parts_of(catalog, self.publications)
        joined = f"{pools} AS pool LEFT JOIN {publications} AS sent USING (owner, unit, revision)"
        where = "sent.owner IS NULL OR sent.tried_at IS NOT NULL"
        return any(await catalog.poll(f"EXISTS (SELECT 1 FROM {joined} WHERE {where})"))

    def unpublished(self, view: View) -> list[tuple[Pool, bool]]:
        """The pools whose total some holder may lack, and whether a publication of it has begun."""
        [pool], [sent] = view.parts(self.table), view.parts(self.publications)
        has_begun = sa.and_(*(sent.c[field] == pool.c[field] for field in ("owner", "unit", "revision")))
        query = (
            sa.select(sent.c.owner.is_not(None), pool)
            .select_from(pool.outerjoin(sent, has_begun))
            .where(sent.c.owner.is_(None) | sent.c.tried_at.is_not(None))
        )
        return [(self.table.to_row(values), bool(begun)) for begun, *values in view.connection.execute(query)]


@dataclass(frozen=True)
class AllowancePool:
    pools: PoolTables
    catalog: Database
    holders: Sequence[str]
    send_update: Callable[[str, AllowanceUpdate], Awaitable[Allowance]]

    async def publish(self, key: Key) -> Pool:
        """Send the current total to every holder. Returns the pool as it was sent."""
        return await self._sync_holders(key, self.holders)

    async def spent(self, pool: Pool) -> int:
        """Ask every holder what it has spent. Nothing is written."""
        # A holder of release 0.1.0 applies the request as an update, and one of revision 0 is harmless.
        request = AllowanceUpdate(pool.owner, pool.unit, revision=0, handed=0, most=0, report_only=True)
        reports = await asyncio.gather(*(self.send_update(holder, request) for holder in self.holders))
        return sum(each.spent for each in reports)

    async def refill(self, key: Key, holder: str, need: int) -> None:
        """Grant the holder as much of `need` as possible, and tell it how much of the limit can be left."""
        await self._sync_holders(key, [holder])
        grant = partial(self.catalog.write, _grant_allowances, (self, key, holder, need), critical=True)
        outage = None
        if not (has_enough := await grant()):
            try:
                await self._sync_holders(
                    key, [each for each in self.holders if each != holder], give_back=True
                )
            except Transient as error:  # what the other holders have returned may be enough
                outage = error
            has_enough = await grant()
        await self._sync_holders(key, [holder])
        if outage and not has_enough:  # the rest may be with a holder that is down, so this is no refusal
            raise outage

    def read_accounts(self, key: Key, view: View) -> tuple[Pool, dict[str, PoolAccount]]:
        # Read the pool first. The accounts then include every grant that was made under an older total.
        pool = view.one(self.pools.table, key)
        view.load(self.pools.accounts, [(*key, holder) for holder in self.holders])
        return pool, {
            h: view.get(self.pools.accounts, (*key, h)) or PoolAccount(key[0], key[1], h)
            for h in self.holders
        }

    def missed_updates(self, holder: str, view: View) -> list[AllowanceUpdate]:
        """An update for each total that the holder may not have received."""
        keys = [(pool.owner, pool.unit) for pool, _ in self.pools.unpublished(view)]
        return [_update_for(holder, *self.read_accounts(key, view)) for key in keys]

    async def _sync_holders(self, key: Key, holders: Sequence[str], *, give_back: bool = False) -> Pool:
        """Send each holder an update, and record the report that it answers with."""
        pool, accounts = await self.catalog.read(partial(self.read_accounts, key))

        async def sync_holder(holder: str) -> None:
            update = _update_for(holder, pool, accounts)._replace(give_back=give_back)
            report = await self.send_update(holder, update)
            await self.catalog.write(_record_reports, (self, key, holder, report), critical=True)

        # The holders that are up have their update before another's failure is raised.
        await finish_all(map(sync_holder, holders))
        return pool


def _update_for(holder: str, pool: Pool, accounts: dict[str, PoolAccount]) -> AllowanceUpdate:
    most = max(pool.total - sum(each.spent for each in accounts.values()), 0)
    return AllowanceUpdate(pool.owner, pool.unit, pool.revision, accounts[holder].handed, most)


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

"""The index in the service's own SQL databases."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any, TypeVar

import sqlalchemy as sa

from windfall.errors import unwrap
from windfall.query.domain.records import Ranking, Record, RecordFilter, RecordGroup, UserTally, top_users
from windfall.query.index.sql_reads import count_users, group, rank_users, search
from windfall.query.summaries import SUMMARIES
from windfall.query.tables import records
from windfall.store import Store, Tx, View, metric_label
from windfall.store.table import Names
from windfall.summaries import reopen
from windfall.values import Micros, system_clock

T = TypeVar("T")

ROWS_PER_PRUNE = 1000


class SqlIndex:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, batch: Sequence[Record]) -> None:
        for outcome in await self._store.write_all(_put_records, batch, critical=True):
            unwrap(outcome)

    async def absent(self, batch: Sequence[Record]) -> list[Record]:
        found = await self._store.get_all(records, list(map(records.key_of, batch)))
        return [record for record, stored in zip(batch, found, strict=True) if stored is None]

    async def search(self, record_filter: RecordFilter, after: Sequence[Any], limit: int) -> list[Record]:
        user_id = record_filter.user_id
        shards = [self._store.of(user_id)] if user_id else self._store.shards
        found = await asyncio.gather(
            *(each.read(partial(search, record_filter, after, limit)) for each in shards)
        )
        return sorted(chain(*found), key=lambda record: record.position, reverse=True)[:limit]

    async def group(self, record_filter: RecordFilter, step: Micros) -> list[RecordGroup]:
        return list(chain(*await self._read_all_shards(partial(group, record_filter, step))))

    async def count_users(self, record_filter: RecordFilter) -> int:
        return sum(await self._read_all_shards(partial(count_users, record_filter)))

    async def rank_users(
        self, record_filter: RecordFilter, ranking: Ranking, unit: str, limit: int
    ) -> list[UserTally]:
        found = await self._read_all_shards(partial(rank_users, record_filter, ranking, unit, limit))
        return top_users(chain(*found), ranking, limit)

    async def prune(self, indexed_before: Micros) -> int:
        return await self._delete([records.c.indexed_at < indexed_before])

    async def drop(self, campaign: str, before: Micros) -> int:
        where = records.c.campaign == campaign, records.c.created_at < before
        return await self._delete(where, index=("campaign",))

    async def _delete(self, where: Sequence[sa.ColumnElement[bool]], index: Names = ()) -> int:
        def stale(view: View) -> list[Record]:
            return view.select(records, *where, limit=ROWS_PER_PRUNE, index=index)

        pruned = 0
        for shard in self._store.shards:
            while found := await shard.read_snapshot(stale):
                pruned += sum(map(unwrap, await shard.write_all(_delete_stale, found, critical=True)))
        return pruned

    async def close(self) -> None:
        """Does nothing, because the service owns the store."""

    async def _read_all_shards(self, query: Callable[[View], T]) -> list[T]:
        return await asyncio.gather(*(shard.read_snapshot(query) for shard in self._store.shards))


@metric_label("index")
def _put_records(tx: Tx, batch: list[Record]) -> list[Record]:
    """Takes no lock, because every writer of a record writes the same values."""
    now = system_clock()  # summaries find late records by this stamp, so it can't predate a wait in the queue
    return [tx.put(records, record._replace(indexed_at=now)) for record in batch]


@metric_label("forget")
def _delete_stale(tx: Tx, stale: list[Record]) -> list[bool]:
    """Keeps a record that was written again after it was found to be stale."""
    tx.lock(records, map(records.key_of, stale))
    unchanged = [tx.get(records, records.key_of(record)) == record for record in stale]
    for record in compress(stale, unchanged):
        tx.delete(records, records.key_of(record))
    reopen(tx, SUMMARIES, since=min(record.created_at for record in stale))
    return unchanged

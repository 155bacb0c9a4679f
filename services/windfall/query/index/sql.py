"""The index in the service's own SQL databases."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import Any, TypeVar

import sqlalchemy as sa

from windfall.errors import unwrap
from windfall.query.domain.records import Record, RecordFilter, RecordGroup, RecordKind
from windfall.query.tables import records
from windfall.rpc.paging import after_position
from windfall.runtime.reports import sum_figures
from windfall.sharding import slot_of
from windfall.store import Store, Tx, View, metric_label
from windfall.values import Micros

T = TypeVar("T")

ROWS_PER_PRUNE = 1000

_ORDER = [records.c.created_at, records.c.id]


class SqlIndex:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, batch: Sequence[Record]) -> None:
        for outcome in await self._store.write_all(_put_records, batch, critical=True):
            unwrap(outcome)

    async def search(self, record_filter: RecordFilter, after: Sequence[Any], limit: int) -> list[Record]:
        where = [
            *_conditions(record_filter),
            *([after_position(_ORDER, after, descending=True)] if after else []),
        ]
        slot = slot_of(record_filter.user_id) if record_filter.user_id else None

        def select(view: View) -> list[Record]:
            return view.select(records, *where, slot=slot, order_by=[c.desc() for c in _ORDER], limit=limit)

        shards = self._store.shards if slot is None else [self._store.at(slot)]
        found = await asyncio.gather(*(shard.read(select) for shard in shards))
        return sorted(chain(*found), key=lambda record: record.position, reverse=True)[:limit]

    async def group(self, record_filter: RecordFilter, step: Micros) -> list[RecordGroup]:
        row = records.c
        # A literal, because MySQL can't tell that two parameters are equal, and would refuse the grouping.
        begins = row.created_at - row.created_at % sa.literal_column(str(step))
        by = row.unit, begins, row.kind, row.prize_id

        def groups(view: View) -> list[RecordGroup]:
            figures = sum_figures(view, "", records, *_conditions(record_filter), amount=row.amount, by=by)
            return [
                RecordGroup(int(start), RecordKind(kind), prize_id, unit, count, amount)
                for _, unit, (start, kind, prize_id), count, amount in figures
            ]

        return list(chain(*await self._read_all_shards(groups)))

    async def count_users(self, record_filter: RecordFilter) -> int:
        users = sa.select(sa.func.count(records.c.user_id.distinct())).where(*_conditions(record_filter))

        def count(view: View) -> int:
            return sum(view.connection.scalar(users.select_from(part)) or 0 for part in view.parts(records))

        return sum(await self._read_all_shards(count))

    async def prune(self, indexed_before: Micros) -> int:
        def stale(view: View) -> list[Record]:
            return view.select(records, records.c.indexed_at < indexed_before, limit=ROWS_PER_PRUNE)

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
    return [tx.put(records, record) for record in batch]


@metric_label("forget")
def _delete_stale(tx: Tx, stale: list[Record]) -> list[bool]:
    """Keeps a record that was written again after it was found to be stale."""
    tx.lock(records, map(records.key_of, stale))
    unchanged = [tx.get(records, records.key_of(record)) == record for record in stale]
    for record in compress(stale, unchanged):
        tx.delete(records, records.key_of(record))
    return unchanged


def _conditions(record_filter: RecordFilter) -> list[sa.ColumnElement[bool]]:
    row = records.c
    return [
        row.created_at >= record_filter.begins,
        row.created_at < record_filter.ends,
        *([row.kind.in_([kind.value for kind in record_filter.kinds])] if record_filter.kinds else []),
        *(getattr(row, name) == value for name, value in record_filter.exact_fields.items()),
    ]

import asyncio
from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import Any, TypeVar

import sqlalchemy as sa

from windfall.errors import unwrap
from windfall.query.domain.records import Group, Kind, Record, Selection
from windfall.query.tables import records
from windfall.rpc.paging import beyond
from windfall.runtime.reports import add_up
from windfall.sharding import slot_of
from windfall.store import Store, Tx, View
from windfall.values import Micros

T = TypeVar("T")

ROWS_PER_PRUNE = 1000

_ORDER = [records.c.created_at, records.c.id]


class SqlIndex:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, batch: Sequence[Record]) -> None:
        for outcome in await self._store.write_all(index, batch, critical=True):
            unwrap(outcome)

    async def search(self, wanted: Selection, after: Sequence[Any], most: int) -> list[Record]:
        where = [*_conditions(wanted), *([beyond(_ORDER, after, descending=True)] if after else [])]
        slot = slot_of(wanted.user_id) if wanted.user_id else None

        def select(view: View) -> list[Record]:
            return view.select(records, *where, slot=slot, order_by=[c.desc() for c in _ORDER], limit=most)

        shards = self._store.shards if slot is None else [self._store.at(slot)]
        found = await asyncio.gather(*(shard.read(select) for shard in shards))
        return sorted(chain(*found), key=lambda record: record.position, reverse=True)[:most]

    async def group(self, wanted: Selection, step: Micros) -> list[Group]:
        row = records.c
        # Spelled out: MySQL can't tell that two parameters are equal, and would refuse the grouping.
        begins = row.created_at - row.created_at % sa.literal_column(str(step))
        by = row.unit, begins, row.kind, row.prize_id

        def groups(view: View) -> list[Group]:
            figures = add_up(view, "", records, *_conditions(wanted), amount=row.amount, by=by)
            return [
                Group(int(start), Kind(kind), prize_id, unit, count, amount)
                for _, unit, (start, kind, prize_id), count, amount in figures
            ]

        return list(chain(*await self._survey(groups)))

    async def count_users(self, wanted: Selection) -> int:
        users = sa.select(sa.func.count(records.c.user_id.distinct())).where(*_conditions(wanted))

        def count(view: View) -> int:
            return sum(view.connection.scalar(users.select_from(part)) or 0 for part in view.parts(records))

        return sum(await self._survey(count))

    async def prune(self, indexed_before: Micros) -> int:
        def stale(view: View) -> list[Record]:
            return view.select(records, records.c.indexed_at < indexed_before, limit=ROWS_PER_PRUNE)

        pruned = 0
        for shard in self._store.shards:
            while found := await shard.read_snapshot(stale):
                pruned += sum(map(unwrap, await shard.write_all(_forget, found, critical=True)))
        return pruned

    async def close(self) -> None:
        """The store is its service's to close."""

    async def _survey(self, query: Callable[[View], T]) -> list[T]:
        return await asyncio.gather(*(shard.read_snapshot(query) for shard in self._store.shards))


def index(tx: Tx, batch: list[Record]) -> list[Record]:
    """Takes no lock: every writer of a record writes the same."""
    return [tx.put(records, record) for record in batch]


def _forget(tx: Tx, stale: list[Record]) -> list[bool]:
    """Spares one that has been written again since it was found."""
    tx.lock(records, map(records.key_of, stale))
    unchanged = [tx.get(records, records.key_of(record)) == record for record in stale]
    for record in compress(stale, unchanged):
        tx.delete(records, records.key_of(record))
    return unchanged


def _conditions(wanted: Selection) -> list[sa.ColumnElement[bool]]:
    row = records.c
    return [
        row.created_at >= wanted.begins,
        row.created_at < wanted.ends,
        *([row.kind.in_([kind.value for kind in wanted.kinds])] if wanted.kinds else []),
        *(getattr(row, name) == value for name, value in wanted.terms.items()),
    ]

"""Reading one database."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

import sqlalchemy as sa

from windfall.sharding import Topology, split_name
from windfall.store.hints import through_index
from windfall.store.statements import Fetch, fetch_all
from windfall.store.table import Key, Names, Place, R, Table, clause
from windfall.values import Micros

KEYS_PER_STATEMENT = 1000

Query: TypeAlias = sa.Select[*tuple[Any, ...]]


class View:
    """Caches the rows that it fetches by key, so a batch can `load` them together and then `get` each."""

    def __init__(self, connection: sa.Connection, topology: Topology, *, catalog: bool) -> None:
        self.connection = connection
        self.is_catalog = catalog
        self.topology = topology
        self._rows: dict[Table[Any], dict[Key, Any]] = defaultdict(dict)
        self._gathered: list[Fetch] | None = None

    @contextmanager
    def in_one_statement(self) -> Iterator[None]:
        """The block's loads, or its locks, are made together when it ends, so it must not `get` their rows.

        Don't mix the two. A load would not see what was committed while the statement waited for a lock.
        MySQL chooses the order of the locks, and a transaction that deadlocks is retried.
        """
        gathered: list[Fetch] = []
        self._gathered = gathered
        try:
            yield
        finally:
            self._gathered = None
        self._fetch_all(gathered)

    def load(self, table: Table[R], keys: Iterable[Key]) -> None:
        self._fetch(table, set(keys).difference(self._rows[table]))

    def remember(self, table: Table[R], rows: Iterable[R]) -> None:
        """Let `get` find rows that `select` has read. One that it already knows stays as it is."""
        for row in rows:
            self._rows[table].setdefault(table.key_of(row), row)

    def get(self, table: Table[R], key: Key) -> R | None:
        known: dict[Key, R | None] = self._rows[table]
        if key not in known:
            self._fetch(table, [key])
        return known[key]

    def one(self, table: Table[R], key: Key) -> R:
        """A row that must exist."""
        row = self.get(table, key)
        if row is None:
            raise LookupError(f"{table} has no row {key}")
        return row

    def select(
        self,
        table: Table[R],
        *where: sa.ColumnElement[bool],
        slot: int | None = None,
        order_by: Sequence[Any] = (),
        limit: int | None = None,
        index: Names = (),
    ) -> list[R]:
        """Committed rows that match. With no slot, order and limit apply to each part of a split table."""
        return [
            table.to_row(values)
            for query in self.queries(table, slot, index=index)
            for values in self.connection.execute(query.where(*where).order_by(*order_by).limit(limit))
        ]

    def any_due(self, table: Table[Any], moment: str, cutoff: Micros, **equal: str) -> bool:
        """Whether a row's `moment` is at or before `cutoff`. It is for polling, so it takes one statement."""
        query = _any_due(tuple(self.parts(table)), moment, tuple(equal.items()))
        return bool(self.connection.scalar(query, {"cutoff": cutoff}))

    def count(self, table: Table[R], *where: sa.ColumnElement[bool], index: Names = ()) -> int:
        counting = sa.select(sa.func.count()).where(*where)
        return sum(
            self.connection.execute(counting.select_from(part)).scalar_one()
            for part in self.parts(table, index=index)
        )

    def scan(self, table: Table[R], *where: sa.ColumnElement[bool]) -> Iterator[R]:
        """Stream a table in key order, part by part. Nothing else can be read until the stream ends."""
        for query in self.queries(table, in_key_order=True):
            yield from map(table.to_row, self.stream(query.where(*where) if where else query))

    def stream(self, query: sa.Executable) -> Iterator[sa.Row[*tuple[Any, ...]]]:
        with self.connection.execute(query, execution_options={"yield_per": 1000}) as rows:
            yield from rows

    def queries(
        self, table: Table[Any], slot: int | None = None, *, index: Names = (), in_key_order: bool = False
    ) -> list[Query]:
        """A SELECT of the rows of each part."""
        order = table.key if in_key_order else ()
        return [_select_rows(part, order) for part in self.parts(table, slot, index=index)]

    def parts(self, table: Table[Any], slot: int | None = None, *, index: Names = ()) -> list[sa.TableClause]:
        """The table's physical tables here, for statements of your own on `connection`. With `index`, they
        are read through the index that starts with those columns."""
        names = table.place.names(table.name, catalog=self.is_catalog, tables=self.topology.tables)
        if slot is not None and table.place is Place.SPLIT:
            names = [names[self.topology.table(slot)]]
        return [through_index(table, name, index) if index else clause(table, name) for name in names]

    def _fetch(self, table: Table[R], keys: Collection[Key], lock: str = "") -> None:
        if keys:
            fetch = Fetch(table, list(self._by_part(table, keys)), lock)
            if self._gathered is None:
                self._fetch_all([fetch])
            else:
                self._gathered.append(fetch)

    def _fetch_all(self, fetches: list[Fetch]) -> None:
        for (table, parts, _), found in zip(fetches, fetch_all(self.connection, fetches), strict=True):
            known, rows = self._rows[table], list(map(table.to_row, found))
            for _, keys in parts:
                known.update(dict.fromkeys(keys))
            known.update(zip(map(table.key_of, rows), rows, strict=True))

    def _by_part(self, table: Table[Any], keys: Iterable[Key]) -> Iterator[tuple[str, list[Key]]]:
        """Keys by physical table, in (table, key) order: the order in which every process takes locks."""
        parts: dict[int, list[Key]] = defaultdict(list)
        split = table.place is Place.SPLIT
        if split:
            for key in keys:
                parts[self.topology.table(table.route(key))].append(key)
        else:
            parts[0] = list(keys)
        for index, part_keys in sorted(parts.items()):
            part_keys.sort()
            name = split_name(table.name, index) if split else table.name
            for start in range(0, len(part_keys), KEYS_PER_STATEMENT):
                yield name, part_keys[start : start + KEYS_PER_STATEMENT]


@cache
def _select_rows(part: sa.TableClause, order: Names) -> Query:
    """Building a statement takes longer than running it on a small table, and an audit runs hundreds."""
    return sa.select(*part.c).order_by(*(part.c[field] for field in order))


@cache
def _any_due(
    parts: tuple[sa.TableClause, ...], moment: str, equal: tuple[tuple[str, str], ...]
) -> sa.Select[bool]:
    where = [
        sa.column(moment) <= sa.bindparam("cutoff"),
        *(sa.column(name) == value for name, value in equal),
    ]
    return sa.select(sa.or_(*(sa.select(1).select_from(part).where(*where).exists() for part in parts)))

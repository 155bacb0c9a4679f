"""Parts of a database. The routine audit applies the full audit's rules to those that may have changed."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import sqlalchemy as sa

from windfall.store import Key, Table, View
from windfall.store.table import Names
from windfall.store.view import Query
from windfall.values import Micros

KEYS_AT_ONCE = 200


class Rows(NamedTuple):
    """Some of a table's rows or, with no condition, all of them."""

    table: Table[Any]
    where: Sequence[sa.ColumnElement[bool]] = ()
    through: Names = ()  # the first columns of the index that finds them, unless the primary key does
    columns: Names = ()  # for `keys_in`

    def by(self, *columns: str) -> "Rows":
        return self._replace(columns=columns)

    def only(self, condition: sa.ColumnElement[bool]) -> "Rows":
        return self._replace(where=[*self.where, condition])


def stamped(table: Table[Any], column: str, since: Micros) -> Rows:
    return Rows(table, [sa.column(column) >= since], (column,))


def unfinished(table: Table[Any]) -> Rows:
    """The rows whose sagas have steps left."""
    index = ("tried_at",)
    return Rows(table, [table.c.tried_at >= 0], index if index in table.indexes else ())


def having(table: Table[Any], columns: Names, keys: Sequence[Key], *, index: Names = ()) -> Rows:
    """The rows that have one of these values in those columns."""
    if len(columns) == 1:
        return Rows(table, [sa.column(*columns).in_([value for (value,) in keys])], index)
    # SQLite would read the whole table for `(a, b) IN (…)`.
    each = (sa.and_(*(sa.column(name) == v for name, v in zip(columns, key, strict=True))) for key in keys)
    return Rows(table, [sa.or_(*each)], index)


def keys_in(view: View, *sources: Rows) -> Iterator[list[Key]]:
    """The distinct values of their `columns`, a few at a time. The rest wait in a temporary file."""
    names, marks = ", ".join(sources[0].columns), ", ".join("?" * len(sources[0].columns))
    with closing(sqlite3.connect("")) as db:
        db.execute(f"CREATE TABLE keys ({names}, PRIMARY KEY ({names})) WITHOUT ROWID")
        for table, where, index, columns in sources:
            query = sa.select(*(getattr(table.c, name) for name in columns)).where(*where)
            for part in view.parts(table, index=index):
                found = map(tuple, view.stream(query.select_from(part)))
                db.executemany(f"INSERT OR IGNORE INTO keys VALUES ({marks})", found)
        keys = db.execute("SELECT * FROM keys")
        while some := keys.fetchmany(KEYS_AT_ONCE):
            yield some


class Excerpt(View):
    """A view in which a scan finds only the chosen rows. Any row can still be read by its key."""

    def __init__(self, whole: View, chosen: Iterable[Rows]) -> None:
        super().__init__(whole.connection, whole.topology, catalog=whole.is_catalog)
        self.whole = whole
        self._chosen = {rows.table: rows for rows in chosen}

    def queries(
        self, table: Table[Any], slot: int | None = None, *, index: Names = (), in_key_order: bool = False
    ) -> list[Query]:
        if not (rows := self._chosen.get(table)):
            return []
        queries = self.whole.queries(table, slot, index=rows.through, in_key_order=in_key_order)
        return [query.where(*rows.where) for query in queries] if rows.where else queries

    def parts(self, table: Table[Any], slot: int | None = None, *, index: Names = ()) -> list[Any]:
        return [query.subquery() for query in self.queries(table, slot)]


def whole_of(view: View) -> View:
    return view.whole if isinstance(view, Excerpt) else view

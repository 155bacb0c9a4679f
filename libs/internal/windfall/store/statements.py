"""The few statements that every write uses, built once for each table and sent straight to the driver."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, Literal

import sqlalchemy as sa

from windfall.store.literals import NUMBER, format_of, format_rows
from windfall.store.table import Key, Table

# "lock_or_insert" locks an existing row without changing it. "increase" adds to its last column.
WriteMode = Literal["insert", "upsert", "lock_or_insert", "increase"]
Parts = Sequence[tuple[str, list[Key]]]

_NO_PARAMETERS = {"no_parameters": True}


class Statements:
    """The statements in SQLite's dialect."""

    def __init__(self, dialect: sa.Dialect, table: Table[Any]) -> None:
        quote = dialect.identifier_preparer.quote_identifier
        self._fields, self._key = [*map(quote, table.fields)], [*map(quote, table.key)]
        self._stored = [*self._fields, "slot"] if table.place.slotted else self._fields
        self._updatable = [field for field in self._fields if field not in self._key] or self._key[:1]
        self._where_key_in = f"WHERE ({', '.join(self._key)}) IN"
        self._conflict_clauses = self._on_conflict()

    def store(
        self, connection: sa.Connection, mode: WriteMode, name: str, rows: list[tuple[Any, ...]]
    ) -> None:
        marks = ", ".join("?" * len(self._stored))
        connection.exec_driver_sql(f"{self._insert(name)} ({marks}) {self._conflict_clauses[mode]}", rows)

    def fetch(self, connection: sa.Connection, parts: Parts, lock: str) -> Sequence[Sequence[Any]]:
        """`lock` is ignored, as a SQLite writer has locked the whole file already."""
        select = f"SELECT {', '.join(self._fields)}"
        return [row for name, keys in parts for row in self._by_keys(connection, select, name, keys)]

    def delete(self, connection: sa.Connection, name: str, keys: list[Key]) -> None:
        self._by_keys(connection, "DELETE", name, keys)

    def _by_keys(self, connection: sa.Connection, verb: str, name: str, keys: list[Key]) -> Any:
        # SQLite uses its index for a list of rows only when a subquery gives them.
        rows = ", ".join([f"({', '.join('?' * len(self._key))})"] * len(keys))
        query = f'{verb} FROM "{name}" {self._where_key_in} (SELECT * FROM (VALUES {rows}))'
        return connection.exec_driver_sql(query, tuple(chain(*keys)))

    def _insert(self, name: str) -> str:
        return f"INSERT INTO `{name}` ({', '.join(self._stored)}) VALUES"

    def _on_conflict(self) -> dict[WriteMode, str]:
        update, last = f"ON CONFLICT ({', '.join(self._key)}) DO UPDATE SET", self._fields[-1]
        return {
            "insert": "",
            "upsert": f"{update} {', '.join(f'{field} = excluded.{field}' for field in self._updatable)}",
            "lock_or_insert": "ON CONFLICT DO NOTHING",
            "increase": f"{update} {last} = {last} + excluded.{last}",
        }


class MySqlStatements(Statements):
    """The statements in MySQL's dialect. Each makes one round trip, however many rows it has."""

    def __init__(self, dialect: sa.Dialect, table: Table[Any]) -> None:
        super().__init__(dialect, table)
        formats = {column.name: format_of(column) for column in table.columns()}
        self._row_formats = [*formats.values(), *[NUMBER] * table.place.slotted]
        self._key_formats = [formats[field] for field in table.key]

    def store(
        self, connection: sa.Connection, mode: WriteMode, name: str, rows: list[tuple[Any, ...]]
    ) -> None:
        query = f"{self._insert(name)} {format_rows(self._row_formats, rows)} {self._conflict_clauses[mode]}"
        connection.exec_driver_sql(query, execution_options=_NO_PARAMETERS)

    def fetch(self, connection: sa.Connection, parts: Parts, lock: str) -> Sequence[Sequence[Any]]:
        selects = (f"(SELECT {', '.join(self._fields)} {self._from_keys(*part)} {lock})" for part in parts)
        return connection.exec_driver_sql(
            " UNION ALL ".join(selects), execution_options=_NO_PARAMETERS
        ).fetchall()

    def delete(self, connection: sa.Connection, name: str, keys: list[Key]) -> None:
        connection.exec_driver_sql(
            f"DELETE `{name}` {self._from_keys(name, keys)}", execution_options=_NO_PARAMETERS
        )

    def _from_keys(self, name: str, keys: list[Key]) -> str:
        # Without the hint, MySQL would scan a small table, and wait for the locks of unrelated rows.
        listed = format_rows(self._key_formats, keys)
        return f"FROM `{name}` FORCE INDEX (PRIMARY) {self._where_key_in} ({listed})"

    def _on_conflict(self) -> dict[WriteMode, str]:
        update, last = "ON DUPLICATE KEY UPDATE", self._fields[-1]
        return {
            "insert": "",
            "upsert": f"{update} {', '.join(f'{field} = VALUES({field})' for field in self._updatable)}",
            "lock_or_insert": f"{update} {self._key[0]} = {self._key[0]}",
            "increase": f"{update} {last} = {last} + VALUES({last})",
        }


@cache
def statements(dialect: sa.Dialect, table: Table[Any]) -> Statements:
    return (MySqlStatements if dialect.name == "mysql" else Statements)(dialect, table)

"""The few statements that every write uses, built once for each table and sent straight to the driver."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, Literal

import sqlalchemy as sa

from windfall.store.literals import NUMBER, form_of, spell
from windfall.store.table import Key, Table

# Claim inserts a missing row, and locks a present one. Increase adds to the last column of a present one.
Verb = Literal["insert", "upsert", "claim", "increase"]
Parts = Sequence[tuple[str, list[Key]]]

_AS_IT_IS = {"no_parameters": True}


class Statements:
    """As SQLite takes them."""

    def __init__(self, dialect: sa.Dialect, table: Table[Any]) -> None:
        quote = dialect.identifier_preparer.quote_identifier
        self._fields, self._key = [*map(quote, table.fields)], [*map(quote, table.key)]
        self._stored = [*self._fields, "slot"] if table.place.slotted else self._fields
        self._changing = [field for field in self._fields if field not in self._key] or self._key[:1]
        self._among = f"WHERE ({', '.join(self._key)}) IN"
        self._endings = self._on_conflict()

    def store(self, connection: sa.Connection, verb: Verb, name: str, rows: list[tuple[Any, ...]]) -> None:
        marks = ", ".join("?" * len(self._stored))
        connection.exec_driver_sql(f"{self._insert(name)} ({marks}) {self._endings[verb]}", rows)

    def fetch(self, connection: sa.Connection, parts: Parts, lock: str) -> Sequence[Sequence[Any]]:
        """SQLite has locked the whole file already."""
        select = f"SELECT {', '.join(self._fields)}"
        return [row for name, keys in parts for row in self._by_keys(connection, select, name, keys)]

    def delete(self, connection: sa.Connection, name: str, keys: list[Key]) -> None:
        self._by_keys(connection, "DELETE", name, keys)

    def _by_keys(self, connection: sa.Connection, verb: str, name: str, keys: list[Key]) -> Any:
        # SQLite uses its index for a list of rows only when a subquery gives them.
        rows = ", ".join([f"({', '.join('?' * len(self._key))})"] * len(keys))
        query = f'{verb} FROM "{name}" {self._among} (SELECT * FROM (VALUES {rows}))'
        return connection.exec_driver_sql(query, tuple(chain(*keys)))

    def _insert(self, name: str) -> str:
        return f"INSERT INTO `{name}` ({', '.join(self._stored)}) VALUES"

    def _on_conflict(self) -> dict[Verb, str]:
        update, last = f"ON CONFLICT ({', '.join(self._key)}) DO UPDATE SET", self._fields[-1]
        return {
            "insert": "",
            "upsert": f"{update} {', '.join(f'{field} = excluded.{field}' for field in self._changing)}",
            "claim": "ON CONFLICT DO NOTHING",
            "increase": f"{update} {last} = {last} + excluded.{last}",
        }


class MySqlStatements(Statements):
    """A round trip costs more than a row, so each of these makes one."""

    def __init__(self, dialect: sa.Dialect, table: Table[Any]) -> None:
        super().__init__(dialect, table)
        forms = {column.name: form_of(column) for column in table.columns()}
        self._row_forms = [*forms.values(), *[NUMBER] * table.place.slotted]
        self._key_forms = [forms[field] for field in table.key]

    def store(self, connection: sa.Connection, verb: Verb, name: str, rows: list[tuple[Any, ...]]) -> None:
        query = f"{self._insert(name)} {spell(self._row_forms, rows)} {self._endings[verb]}"
        connection.exec_driver_sql(query, execution_options=_AS_IT_IS)

    def fetch(self, connection: sa.Connection, parts: Parts, lock: str) -> Sequence[Sequence[Any]]:
        selects = (f"(SELECT {', '.join(self._fields)} {self._these(*part)} {lock})" for part in parts)
        return connection.exec_driver_sql(" UNION ALL ".join(selects), execution_options=_AS_IT_IS).fetchall()

    def delete(self, connection: sa.Connection, name: str, keys: list[Key]) -> None:
        connection.exec_driver_sql(f"DELETE `{name}` {self._these(name, keys)}", execution_options=_AS_IT_IS)

    def _these(self, name: str, keys: list[Key]) -> str:
        # MySQL would scan a small table, and wait on the locks of rows that are none of our business.
        return f"FROM `{name}` FORCE INDEX (PRIMARY) {self._among} ({spell(self._key_forms, keys)})"

    def _on_conflict(self) -> dict[Verb, str]:
        update, last = "ON DUPLICATE KEY UPDATE", self._fields[-1]
        return {
            "insert": "",
            "upsert": f"{update} {', '.join(f'{field} = VALUES({field})' for field in self._changing)}",
            "claim": f"{update} {self._key[0]} = {self._key[0]}",
            "increase": f"{update} {last} = {last} + VALUES({last})",
        }


@cache
def statements(dialect: sa.Dialect, table: Table[Any]) -> Statements:
    return (MySqlStatements if dialect.name == "mysql" else Statements)(dialect, table)

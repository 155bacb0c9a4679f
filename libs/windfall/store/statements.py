"""The few statements that every write uses, built once for each table and sent straight to the driver."""

from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Dialect

from windfall.store.table import Table


class Statements(NamedTuple):
    insert: str
    upsert: str
    claim: str  # inserts a missing row, and locks a present one
    increase: str  # inserts a missing row, and adds to the last column of a present one
    select: str  # these two end at IN, and take a list of keys
    delete: str
    key_marks: str


@cache
def statements(dialect: Dialect, table: Table[Any], name: str) -> Statements:
    quote = dialect.identifier_preparer.quote_identifier
    name, fields, key = quote(name), [*map(quote, table.fields)], [*map(quote, table.key)]
    stored = [*fields, "slot"] if table.place.slotted else fields
    changing = [field for field in fields if field not in key] or key[:1]
    last, mysql = fields[-1], dialect.name == "mysql"

    def marks(columns: list[str]) -> str:
        return "(" + ", ".join(["%s" if mysql else "?"] * len(columns)) + ")"

    insert = f"INSERT INTO {name} ({', '.join(stored)}) VALUES {marks(stored)}"
    if mysql:
        upsert = "ON DUPLICATE KEY UPDATE " + ", ".join(f"{f} = VALUES({f})" for f in changing)
        increase = f"ON DUPLICATE KEY UPDATE {last} = {last} + VALUES({last})"
        claim = f"ON DUPLICATE KEY UPDATE {key[0]} = {key[0]}"
    else:
        upsert = f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET "
        increase = f"{upsert} {last} = {last} + excluded.{last}"
        upsert += ", ".join(f"{f} = excluded.{f}" for f in changing)
        claim = "ON CONFLICT DO NOTHING"
    # MySQL would scan a small table, and wait on the locks of rows that are none of our business.
    source = f"{name} FORCE INDEX (PRIMARY)" if mysql else name
    among = f"WHERE ({', '.join(key)}) IN"
    return Statements(
        insert=insert,
        upsert=f"{insert} {upsert}",
        claim=f"{insert} {claim}",
        increase=f"{insert} {increase}",
        select=f"SELECT {', '.join(fields)} FROM {source} {among}",
        delete=f"DELETE {name if mysql else ''} FROM {source} {among}",
        key_marks=marks(key),
    )


def key_list(dialect: Dialect, sql: Statements, count: int) -> str:
    rows = ", ".join([sql.key_marks] * count)
    # SQLite uses its index for a list of rows only when a subquery gives them.
    return f"({rows})" if dialect.name == "mysql" else f"(SELECT * FROM (VALUES {rows}))"

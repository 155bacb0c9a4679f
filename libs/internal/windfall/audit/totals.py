"""Adds facts up in a temporary SQLite file, so that an audit of any size takes little memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from windfall.audit.facts import Check, Fact
from windfall.values import Micros

MAX_ROWS_NAMED = 10

_TOTALS = (
    "SELECT name, key, SUM(at_least) AS low, SUM(at_most) + MAX(once) AS high, SUM(found) AS total,"
    " SUM(awaited), MAX(since) FROM facts GROUP BY name, key HAVING total < low OR total > high"
)


class Mismatch(NamedTuple):
    """A key whose facts don't add up. The fields are the keys of `windfall audit --json`."""

    check: Check
    key: str
    least: int
    most: int
    found: int
    awaited: int
    since: Micros | None
    rows: list[str]

    @property
    def may_be_in_flight(self) -> bool:
        return self.least - self.awaited <= self.found <= self.most


def format_key(key: tuple[Any, ...]) -> str:
    return ", ".join(map(repr, map(str, key)))


class FactTotals:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute(
            "CREATE TABLE facts (name, key, row, at_least, at_most, found, awaited, once, since)"
        )
        self._checks: dict[str, Check] = {}
        self._filter = ""

    def add(self, database: str, facts: Iterable[Fact]) -> None:
        def rows() -> Iterator[tuple[object, ...]]:
            for check, key, row, *amounts in facts:
                self._checks[check.name] = check
                yield check.name, format_key(key), f"{database}.{row}", *amounts

        self._db.executemany(
            f"INSERT INTO facts SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 {self._filter}", rows()
        )

    def counts(self) -> dict[Check, int]:
        counted = self._db.execute("SELECT name, COUNT(*) FROM facts GROUP BY name")
        return {self._checks[name]: count for name, count in counted}

    def mismatches(self) -> Iterator[Mismatch]:
        self._db.execute("CREATE INDEX IF NOT EXISTS by_key ON facts (name, key)")
        for name, key, *totals in self._db.execute(_TOTALS):
            rows = self._db.execute(
                "SELECT DISTINCT row FROM facts WHERE name = ? AND key = ? LIMIT ?",
                (name, key, MAX_ROWS_NAMED),
            )
            yield Mismatch._make((self._checks[name], key, *totals, [row for (row,) in rows]))

    def restart_with_mismatches(self) -> list[Check]:
        """Drop all facts, and from now on accept only those whose keys now disagree between databases.
        Returns the checks of those keys."""
        self._db.execute("CREATE TABLE rechecked (name, key, PRIMARY KEY (name, key))")
        self._db.create_function("spans", 1, lambda name: self._checks[name].spans_databases)
        self._db.execute(f"INSERT INTO rechecked SELECT name, key FROM ({_TOTALS}) WHERE spans(name)")
        self._db.execute("DELETE FROM facts")
        self._filter = "WHERE EXISTS (SELECT 1 FROM rechecked WHERE name = ?1 AND key = ?2)"
        return [self._checks[name] for (name,) in self._db.execute("SELECT DISTINCT name FROM rechecked")]

    def close(self) -> None:
        self._db.close()

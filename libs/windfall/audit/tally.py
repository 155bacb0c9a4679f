"""Adds facts up in a temporary SQLite file, so that books of any size take little memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from windfall.audit.facts import Check, Fact

ROWS_NAMED = 10


class Mismatch(NamedTuple):
    check: Check
    key: str
    least: int
    most: int
    found: int
    awaited: int
    rows: list[str]

    @property
    def may_be_in_flight(self) -> bool:
        return self.least - self.awaited <= self.found <= self.most


class Tally:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE facts (name, key, row, least, most, found, awaited, once)")
        self._checks: dict[str, Check] = {}

    def add(self, database: str, facts: Iterable[Fact]) -> None:
        def rows() -> Iterator[tuple[object, ...]]:
            for check, key, row, *amounts in facts:
                self._checks[check.name] = check
                yield check.name, ", ".join(map(repr, map(str, key))), f"{database}.{row}", *amounts

        self._db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows())

    def counts(self) -> dict[Check, int]:
        counted = self._db.execute("SELECT name, COUNT(*) FROM facts GROUP BY name")
        return {self._checks[name]: count for name, count in counted}

    def mismatches(self) -> Iterator[Mismatch]:
        self._db.execute("CREATE INDEX IF NOT EXISTS by_key ON facts (name, key)")
        totals = self._db.execute(
            "SELECT name, key, SUM(least) AS low, SUM(most) + MAX(once) AS high, SUM(found) AS total,"
            " SUM(awaited) FROM facts GROUP BY name, key HAVING total < low OR total > high"
        )
        for name, key, least, most, found, awaited in totals:
            rows = self._db.execute(
                "SELECT DISTINCT row FROM facts WHERE name = ? AND key = ? LIMIT ?", (name, key, ROWS_NAMED)
            )
            yield Mismatch(self._checks[name], key, least, most, found, awaited, [row for (row,) in rows])

    def close(self) -> None:
        self._db.close()

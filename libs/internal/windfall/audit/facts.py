from typing import Any, NamedTuple

from windfall.store import Table
from windfall.store.table import R
from windfall.values import Micros


class Fact(NamedTuple):
    """For each check and key, what is found must total between the least and the most that is expected."""

    check: "Check"
    key: tuple[Any, ...]
    row: str
    least: int = 0
    most: int = 0
    found: int = 0
    awaited: int = 0  # the part of `least` that an event may still be bringing
    once: int = 0  # allowed once for the key, however many facts say so
    since: Micros | None = None  # when what is awaited was caused


class Check(NamedTuple):
    """A rule of the books. One whose facts come from several databases says so with `spans_databases`:
    their snapshots differ, so a mismatch only counts once it has outlasted the events in flight."""

    name: str
    rule: str
    spans_databases: bool = False
    consumer: str = ""  # the service that applies the events which it awaits

    def expects(self, key: tuple[Any, ...], row: str, amount: int = 1) -> Fact:
        return Fact(self, key, row, least=amount, most=amount)

    def awaits(self, key: tuple[Any, ...], row: str, since: Micros | None) -> Fact:
        """Expects one effect that an event brings about, and so may still be on its way."""
        return Fact(self, key, row, least=1, most=1, awaited=1, since=since)

    def allows(self, key: tuple[Any, ...], row: str, amount: int = 1) -> Fact:
        """Anything from nothing up to the amount: a limit, or a step that is still under way."""
        return Fact(self, key, row, least=min(amount, 0), most=max(amount, 0))

    def finds(self, key: tuple[Any, ...], row: str, amount: int = 1) -> Fact:
        return Fact(self, key, row, found=amount)

    def finds_only(self, key: tuple[Any, ...], row: str) -> Fact:
        """A row that must be the only one with its key."""
        return Fact(self, key, row, found=1, once=1)

    def broken(self, row: str, why: str) -> Fact:
        """A row that breaks the rule all by itself."""
        return Fact(self, (row, why), row, found=1)


def row_name(table: Table[R], row: R) -> str:
    return f"{table.name}({', '.join(map(repr, map(str, table.key_of(row))))})"

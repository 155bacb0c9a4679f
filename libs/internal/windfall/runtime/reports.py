"""What a service can tell finance and support from its records."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from windfall.store import Table, View
from windfall.values import Micros

_HALF = 2**32


class Period(NamedTuple):
    campaign: str
    begins: Micros
    ends: Micros

    def holds(self, campaign: sa.ColumnElement[Any], moment: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
        return (campaign == self.campaign) & (moment >= self.begins) & (moment < self.ends)


class Figure(NamedTuple):
    """Those of one name, unit and labels add up."""

    name: str
    unit: str
    labels: tuple[str, ...]
    records: int
    amount: int


class RequestRecord(NamedTuple):
    rpc: str
    origin: str
    state: str
    ids: Sequence[str]
    moment: Micros | None


def add_up(
    view: View,
    name: str,
    source: Table[Any] | Sequence[sa.FromClause],
    *where: sa.ColumnElement[bool],
    amount: sa.ColumnElement[Any],
    by: Sequence[sa.ColumnElement[Any]],
) -> Iterator[Figure]:
    """A figure for each group. The first of `by` is the unit, and the rest are labels."""
    low = amount % _HALF  # in two halves, as SQLite's sums stop at 64 bits
    sums = sa.func.count(), sa.func.sum(low), sa.func.sum((amount - low).self_group() // _HALF)
    for part in view.parts(source) if isinstance(source, Table) else source:
        query = sa.select(*sums, *by).select_from(part).where(*where).group_by(*by)
        for records, lows, highs, unit, *labels in view.connection.execute(query).all():
            yield Figure(name, unit, tuple(labels), records, int(highs) * _HALF + int(lows))

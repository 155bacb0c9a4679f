"""What a service can tell finance and support from its records."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from windfall.store import Table, View
from windfall.values import Micros

_LOW_RANGE = 2**32


class ReportScope(NamedTuple):
    campaign: str
    begins: Micros
    ends: Micros

    def includes(
        self, campaign: sa.ColumnElement[Any], moment: sa.ColumnElement[Any]
    ) -> sa.ColumnElement[bool]:
        return (campaign == self.campaign) & (moment >= self.begins) & (moment < self.ends)


class Figure(NamedTuple):
    """A count and a sum of records. Figures with the same name, unit and labels are added together."""

    name: str
    unit: str
    labels: tuple[str, ...]
    records: int
    amount: int


class RequestRecord(NamedTuple):
    """What one request did in one service, for FindRequest."""

    rpc: str
    origin: str
    state: str
    ids: Sequence[str]
    moment: Micros | None


def sum_figures(
    view: View,
    name: str,
    source: Table[Any] | Sequence[sa.FromClause],
    *where: sa.ColumnElement[bool],
    amount: sa.ColumnElement[Any],
    by: Sequence[sa.ColumnElement[Any]],
) -> Iterator[Figure]:
    """Yield a figure for each group of rows. The first column of `by` is the unit; the rest are labels."""
    low = amount % _LOW_RANGE  # sum the high and low bits apart, as SQLite's sums stop at 64 bits
    sums = sa.func.count(), sa.func.sum(low), sa.func.sum((amount - low).self_group() // _LOW_RANGE)
    for part in view.parts(source) if isinstance(source, Table) else source:
        query = sa.select(*sums, *by).select_from(part).where(*where).group_by(*by)
        for records, lows, highs, unit, *labels in view.connection.execute(query).all():
            yield Figure(name, unit, tuple(labels), records, int(highs) * _LOW_RANGE + int(lows))

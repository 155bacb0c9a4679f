"""What a summary counts, and how its rows are found by time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import sqlalchemy as sa

from windfall.store import Table, View
from windfall.summaries.stretches import Stretch, floor, minute_of
from windfall.values import MINUTE, Micros

Labels: TypeAlias = tuple[Any, ...]  # texts and whole numbers

LOW_RANGE = 2**32


class Tally(NamedTuple):
    """The count and sum of the rows that share an owner, such as a campaign, a step of time and labels."""

    owner: str
    begins: Micros
    labels: Labels
    rows: int
    amount: int


class TallyScope(NamedTuple):
    stretch: Stretch
    step: Micros
    owner: str | None = None  # None for all

    def owned_by(self, owner: sa.ColumnElement[str]) -> list[sa.ColumnElement[bool]]:
        return [] if self.owner is None else [owner == self.owner]


@dataclass(frozen=True)
class Timeline:
    """A column of times that has an index. `after` gives all the values of each column before it there."""

    table: Table[Any]
    column: str
    after: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def moment(self) -> sa.ColumnClause[Micros]:
        return sa.column(self.column)

    def parts(self, view: View) -> list[sa.TableClause]:
        return view.parts(self.table, index=(*self.after, self.column))

    def within(self, stretch: Stretch) -> list[sa.ColumnElement[bool]]:
        leading = [sa.column(name).in_(values) for name, values in self.after.items()]
        return [*leading, self.moment >= stretch.begins, self.moment < stretch.ends]

    def reached_after(self, view: View, stretch: Stretch, rows: int) -> Micros:
        """A moment by which about this many rows have passed, or else the stretch's end."""
        nth = sa.select(self.moment).where(self.moment >= stretch.begins, self.moment < stretch.ends)
        nth = nth.order_by(self.moment).offset(rows // len(self.parts(view))).limit(1)
        runs = product(*([sa.column(name) == each for each in values] for name, values in self.after.items()))
        found = [
            view.connection.execute(
                sa.select(*(nth.where(*run).select_from(part).scalar_subquery() for part in self.parts(view)))
            ).one()
            for run in runs
        ]
        return min((each for row in found for each in row if each is not None), default=stretch.ends)

    def tally(
        self,
        view: View,
        scope: TallyScope,
        *where: sa.ColumnElement[bool],
        owner: sa.ColumnElement[str],
        amount: sa.ColumnElement[int],
        by: Sequence[sa.ColumnElement[Any]],
    ) -> Iterator[Tally]:
        """Groups the scope's rows in SQL. The columns of `by` are the labels."""
        conditions = *self.within(scope.stretch), *scope.owned_by(owner), *where
        columns: list[sa.ColumnElement[Any]] = [owner, step_of(self.moment, scope.step), *by]
        groups = sum_groups(view, self.parts(view), *conditions, amount=amount, by=columns)
        for (its_owner, begins, *labels), rows, total in groups:
            yield Tally(its_owner, begins, tuple(labels), rows, total)


@dataclass(frozen=True, eq=False)
class Summary:
    """A row counts at its time in `moments`. Three kinds of row are provided for:

    - one that is stamped by the transaction that writes it, and never changes, needs no more;
    - one that has a `tried_at` may change until that is None;
    - any other needs `changes`, a time that every write of the row sets.

    The name and the labels are stored. To count differently, choose a new name.
    """

    name: str
    moments: Timeline
    tally: Callable[[View, TallyScope], Iterable[Tally]]
    changes: Timeline | None = None
    # The moments of other rows, whose tallies depend on the rows that meet these conditions.
    dependents: Callable[[View, list[sa.ColumnElement[bool]]], Iterable[Micros]] = lambda view, where: ()
    is_kept: Callable[[Labels, Micros], bool] = lambda labels, span: True  # in periods of this length

    def changed_minutes(self, view: View, written: Stretch, before: Micros) -> list[Stretch]:
        """The minutes whose tallies the writes in `written` changed, through rows older than `before`."""
        if self.changes is None:
            return []
        late = [*self.changes.within(written), self.moments.moment < before]
        minutes = sa.select(step_of(self.moments.moment, MINUTE)).distinct().where(*late)
        found = {
            each
            for part in self.changes.parts(view)
            for each in view.connection.scalars(minutes.select_from(part))
        }
        found |= set(map(floor, self.dependents(view, late))) if found else set()
        return list(map(minute_of, found))

    def unfinished_minutes(self, view: View) -> list[Stretch]:
        table = self.moments.table
        if "tried_at" not in table.fields:
            return []
        minutes = sa.select(step_of(self.moments.moment, MINUTE)).distinct()
        minutes = minutes.where(table.c.tried_at >= 0, self.moments.moment.is_not(None))
        parts = view.parts(table, index=("tried_at",))
        return [
            minute_of(each) for part in parts for each in view.connection.scalars(minutes.select_from(part))
        ]


def step_of(moment: sa.ColumnElement[Micros], step: Micros) -> sa.ColumnElement[Micros]:
    # A literal, because MySQL can't tell that two parameters are equal, and would refuse the grouping.
    return moment - moment % sa.literal_column(str(step))


def sums_of_halves(amount: sa.ColumnElement[Any]) -> tuple[sa.ColumnElement[Any], sa.ColumnElement[Any]]:
    """The high and the low bits are summed apart, as SQLite's sums stop at 64 bits."""
    low = amount % LOW_RANGE
    return sa.func.sum((amount - low).self_group() // LOW_RANGE), sa.func.sum(low)


def sum_groups(
    view: View,
    parts: Iterable[sa.FromClause],
    *where: sa.ColumnElement[bool],
    amount: sa.ColumnElement[Any],
    by: Sequence[sa.ColumnElement[Any]],
) -> Iterator[tuple[Labels, int, int]]:
    """Each part's groups of rows: their values of `by`, their count and their sum."""
    query = sa.select(sa.func.count(), *sums_of_halves(amount), *by).where(*where).group_by(*by)
    for part in parts:
        for rows, highs, lows, *values in view.connection.execute(query.select_from(part)).all():
            yield tuple(values), rows, int(highs) * LOW_RANGE + int(lows)

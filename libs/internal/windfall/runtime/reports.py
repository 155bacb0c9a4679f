"""What a service can tell finance and support from its records."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from windfall.store import View
from windfall.summaries import Stretch, Summary, read_tallies
from windfall.values import Micros


class ReportScope(NamedTuple):
    campaign: str | None  # None for all records
    begins: Micros
    ends: Micros
    expiry_zone: str = ""  # set if what is held is wanted by its month of expiry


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


def summed_figures(view: View, scope: ReportScope, *summaries: Summary) -> Iterator[Figure]:
    """The figures of summaries whose owners are campaigns, and whose labels start with a unit."""
    for summary in summaries:
        for tally in read_tallies(view, summary, scope.campaign, Stretch(scope.begins, scope.ends)):
            yield Figure(summary.name, tally.labels[0], tally.labels[1:], tally.rows, tally.amount)

"""Adding groups of records up into totals, by the hours or days of a time zone."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from windfall.query.domain.records import RecordGroup, RecordKind
from windfall.values import MINUTE, Micros, to_datetime, to_micros

Interval = Literal["hour", "day"]

STEP = 15 * MINUTE  # in every time zone, hours and days start on a multiple of this


@dataclass
class Totals:
    """`first` and `last` are the starts of its first and last steps that have records."""

    first: Micros = 0
    last: Micros = 0
    players: int = 0
    wins: Counter[str] = field(default_factory=Counter)
    paid: Counter[str] = field(default_factory=Counter)
    exchanges: int = 0
    spent: Counter[str] = field(default_factory=Counter)


def add_up(groups: Iterable[RecordGroup]) -> Totals:
    totals, starts = Totals(), []
    for begins, kind, prize_id, unit, records, amount in groups:
        starts.append(begins)
        if kind == RecordKind.DRAW:
            totals.wins[prize_id] += records
        if kind == RecordKind.EXCHANGE:
            totals.exchanges += records
            totals.spent[unit] += amount
        elif amount and kind not in (RecordKind.VOID, RecordKind.REFUND):  # the statement shows those
            totals.paid[unit] += amount
    totals.first, totals.last = min(starts, default=0), max(starts, default=0)
    return totals


def add_up_by_interval(
    groups: Iterable[RecordGroup], interval: Interval, zone: tzinfo
) -> dict[Micros, Totals]:
    """Returns the totals of each hour or day by its start, the oldest first."""
    by_start: dict[Micros, list[RecordGroup]] = defaultdict(list)
    for group in groups:
        by_start[start_of(group.begins, interval, zone)].append(group)
    return {start: add_up(by_start[start]) for start in sorted(by_start)}


def start_of(step: Micros, interval: Interval, zone: tzinfo) -> Micros:
    local = to_datetime(step, zone)
    if interval == "hour":
        return step - local.minute * MINUTE
    return to_micros(local.replace(hour=0, minute=0, fold=0))

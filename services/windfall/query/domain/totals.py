"""Adding groups of records up, by hours and days as a time zone has them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from windfall.query.domain.records import Group, Kind
from windfall.values import MINUTE, Micros, to_datetime, to_micros

Interval = Literal["hour", "day"]

STEP = 15 * MINUTE  # every zone's hours and days start on one of these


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


def add_up(groups: Iterable[Group]) -> Totals:
    totals, starts = Totals(), []
    for begins, kind, prize_id, unit, records, amount in groups:
        starts.append(begins)
        if kind == Kind.DRAW:
            totals.wins[prize_id] += records
        if kind == Kind.EXCHANGE:
            totals.exchanges += records
            totals.spent[unit] += amount
        elif amount:
            totals.paid[unit] += amount
    totals.first, totals.last = min(starts, default=0), max(starts, default=0)
    return totals


def divide(groups: Iterable[Group], interval: Interval, zone: tzinfo) -> dict[Micros, Totals]:
    """By the start of each hour or day, oldest first."""
    divided: dict[Micros, list[Group]] = defaultdict(list)
    for group in groups:
        divided[start_of(group.begins, interval, zone)].append(group)
    return {start: add_up(divided[start]) for start in sorted(divided)}


def start_of(step: Micros, interval: Interval, zone: tzinfo) -> Micros:
    local = to_datetime(step, zone)
    if interval == "hour":
        return step - local.minute * MINUTE
    return to_micros(local.replace(hour=0, minute=0, fold=0))

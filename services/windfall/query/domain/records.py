"""The index's records. Each has its own id, and only an erasure changes one, so events can repeat and arrive
in any order."""

import heapq
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

from windfall.values import MAX_INT64, Micros


class RecordKind(StrEnum):
    DRAW = "draw"
    GRAB = "grab"
    EXCHANGE = "exchange"
    SEND = "send"
    COMPENSATION = "compensation"
    VOID = "void"
    GRANT = "grant"
    REFUND = "refund"
    REDEMPTION = "redemption"
    REWARD = "reward"
    ENTRY = "entry"
    LOTTERY = "lottery"


class Record(NamedTuple):
    user_id: str
    id: str
    kind: RecordKind
    created_at: Micros
    campaign: str = ""
    activity_id: str = ""
    prize_id: str = ""
    award_id: str = ""
    title: str = ""
    is_win: bool = False  # a draw that won something
    sku_id: str = ""  # or the item, or the lottery
    packet_id: str = ""
    sender_id: str = ""
    unit: str = ""
    amount: int = 0
    quantity: int = 0
    indexed_at: Micros = 0
    is_blacklisted: bool = False  # a draw that gave the blacklist's award
    cost: int = 0  # of a prize that is not credit
    cost_unit: str = ""

    @property
    def position(self) -> tuple[Micros, str]:
        return self.created_at, self.id


class RecordFilter(NamedTuple):
    """Selects records. An empty field matches every record."""

    kinds: tuple[RecordKind, ...] = ()
    begins: Micros = 0
    ends: Micros = MAX_INT64
    hide_blacklisted: bool = False
    activity_id: str = ""
    user_id: str = ""
    prize_id: str = ""
    award_id: str = ""
    campaign: str = ""
    packet_id: str = ""
    is_win: bool = False

    @property
    def exact_fields(self) -> dict[str, str | bool]:
        """The fields that a record must match exactly."""
        return {name: value for name in self._fields[4:] if (value := getattr(self, name))}


class RecordGroup(NamedTuple):
    """The count and sum of the records that share a kind, a prize, a unit and a step of time."""

    begins: Micros
    kind: RecordKind
    prize_id: str
    unit: str
    records: int
    amount: int


class UserTally(NamedTuple):
    """What one user has drawn and won."""

    user_id: str
    draws: int
    wins: int
    voided: int
    value: int  # in one unit


Ranking = Literal["wins", "value"]


def top_users(tallies: Iterable[UserTally], ranking: Ranking, limit: int) -> list[UserTally]:
    winners = (each for each in tallies if each.wins)
    return heapq.nsmallest(limit, winners, key=lambda each: (-getattr(each, ranking), each.user_id))


class Removal(NamedTuple):
    """Takes one win off the live feed, or all that a user did up to their erasure."""

    user_id: str
    draw_id: str  # empty for an erasure
    until: Micros  # it covers the records of this time or earlier
    created_at: Micros = 0


def removal_keys(record: Record) -> list[tuple[str, str]]:
    return [(record.user_id, ""), (record.user_id, record.id)]


def is_removed(record: Record, removals: Mapping[tuple[str, str], Removal]) -> bool:
    return any(key in removals and record.created_at <= removals[key].until for key in removal_keys(record))

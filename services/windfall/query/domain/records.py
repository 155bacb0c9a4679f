"""A record never changes and has an id of its own, so events can arrive twice and in any order."""

from enum import StrEnum
from typing import NamedTuple

from windfall.values import MAX_INT64, Micros


class Kind(StrEnum):
    DRAW = "draw"
    GRAB = "grab"
    EXCHANGE = "exchange"
    SEND = "send"
    COMPENSATION = "compensation"


class Record(NamedTuple):
    user_id: str
    id: str
    kind: Kind
    created_at: Micros
    campaign: str = ""
    activity_id: str = ""
    prize_id: str = ""
    award_id: str = ""
    title: str = ""
    is_win: bool = False  # a draw that won something
    sku_id: str = ""
    packet_id: str = ""
    sender_id: str = ""
    unit: str = ""
    amount: int = 0
    quantity: int = 0
    indexed_at: Micros = 0

    @property
    def position(self) -> tuple[Micros, str]:
        return self.created_at, self.id


class Selection(NamedTuple):
    """Which records. An empty field takes any."""

    kinds: tuple[Kind, ...] = ()
    begins: Micros = 0
    ends: Micros = MAX_INT64
    activity_id: str = ""
    user_id: str = ""
    award_id: str = ""
    campaign: str = ""
    packet_id: str = ""
    is_win: bool = False

    @property
    def terms(self) -> dict[str, str | bool]:
        """The fields that a record must have as they are."""
        return {name: value for name in self._fields[3:] if (value := getattr(self, name))}


class Group(NamedTuple):
    """Records of one kind, prize and unit in one step of time."""

    begins: Micros
    kind: Kind
    prize_id: str
    unit: str
    records: int
    amount: int

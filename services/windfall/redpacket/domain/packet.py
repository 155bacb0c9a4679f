"""A packet's life: recorded, then refused or opened, then sold out or expired."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from windfall.redpacket.domain.free import FreeShares
from windfall.redpacket.domain.splits import Split
from windfall.values import DAY, SECOND, Micros

MIN_TTL, DEFAULT_TTL, MAX_TTL = SECOND, DAY, 30 * DAY


class State(StrEnum):
    """The last fact made durable."""

    RECORDED = "recorded"  # the funder may or may not have paid: only credit knows
    REFUSED = "refused"  # the funder did not pay, and never will
    OPENED = "opened"
    SOLD_OUT = "sold_out"
    EXPIRED = "expired"


CLOSED = frozenset({State.SOLD_OUT, State.EXPIRED})
FUNDED = CLOSED | {State.OPENED}


class Grab(NamedTuple):
    packet_id: str
    user_id: str
    share: int  # which of the packet's shares, from 0
    amount: int
    position: int  # its place among the packet's grabs, from 1
    grabbed_at: Micros


class Packet(NamedTuple):
    id: str
    sender_id: str
    funder_id: str
    unit: str
    total: int
    shares: int
    split: Split
    greeting: str
    campaign: str
    ttl_micros: Micros
    tried_at: Micros  # when its funding was last attempted
    state: State = State.RECORDED
    refused_balance: int = 0
    opened_at: Micros = 0
    expires_at: Micros = 0
    closed_at: Micros | None = None
    free: bytes = b""  # FreeShares
    grabbed_count: int = 0
    grabbed_amount: int = 0
    returned_amount: int = 0
    luckiest_user_id: str = ""
    luckiest_amount: int = 0
    luckiest_position: int = 0
    luckiest_at: Micros = 0

    @property
    def remaining_amount(self) -> int:
        return self.total - self.grabbed_amount - self.returned_amount


class Answer(NamedTuple):
    """What a grab came to. An amount of 0 is a loss, and the packet's state says why."""

    packet: Packet
    amount: int
    replayed: bool


def opened(packet: Packet, now: Micros) -> Packet:
    """Its life starts here, so time spent waiting for credit is not taken from it."""
    free = bytes(FreeShares.all_of(packet.shares))
    return packet._replace(state=State.OPENED, opened_at=now, expires_at=now + packet.ttl_micros, free=free)


def as_first_opened(packet: Packet) -> Packet:
    """What Send answered: the packet's terms, with all that has happened since undone."""
    return opened(packet._replace(**Packet._field_defaults), packet.opened_at)


def refused(packet: Packet, balance: int) -> Packet:
    return packet._replace(state=State.REFUSED, refused_balance=balance)


def is_overdue(packet: Packet, now: Micros) -> bool:
    """Only a funded packet expires: nothing is returned that was not spent."""
    return packet.state == State.OPENED and now >= packet.expires_at


def expired(packet: Packet, now: Micros) -> Packet:
    return packet._replace(state=State.EXPIRED, closed_at=now, returned_amount=packet.remaining_amount)


def grabbed(packet: Packet, grabs: Sequence[Grab], free: FreeShares, now: Micros) -> Packet:
    """The packet after these grabs, which are in order of position and leave `free`."""
    best = max(grabs, key=lambda grab: grab.amount)  # the earliest on a tie, here and below
    if best.amount > packet.luckiest_amount:
        packet = packet._replace(
            luckiest_user_id=best.user_id,
            luckiest_amount=best.amount,
            luckiest_position=best.position,
            luckiest_at=best.grabbed_at,
        )
    packet = packet._replace(
        free=bytes(free),
        grabbed_count=packet.grabbed_count + len(grabs),
        grabbed_amount=packet.grabbed_amount + sum(grab.amount for grab in grabs),
    )
    return packet if free else packet._replace(state=State.SOLD_OUT, closed_at=now)

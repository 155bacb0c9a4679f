"""A packet's life: recorded, then refused or opened, then sold out or expired."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from windfall.redpacket.domain.free import FreeShares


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
    share: int
    amount: int
    position: int
    grabbed_at: int


class Packet(NamedTuple):
    id: str
    sender_id: str
    funder_id: str
    unit: str
    total: int
    shares: int
    split: str
    greeting: str
    campaign: str
    ttl_micros: int
    state: str
    due_at: int | None
    """When a worker must step in: to finish a recorded packet, or to expire an open one."""
    opened_at: int = 0
    closed_at: int = 0
    free: bytes = b""
    grabbed_count: int = 0
    grabbed_amount: int = 0
    returned_amount: int = 0
    luckiest_user_id: str = ""
    luckiest_amount: int = 0
    luckiest_position: int = 0
    luckiest_at: int = 0

    @property
    def expires_at(self) -> int:
        return self.opened_at + self.ttl_micros

    @property
    def remaining_amount(self) -> int:
        return self.total - self.grabbed_amount - self.returned_amount


def opened(packet: Packet, now: int) -> Packet:
    """Its life starts here, so time spent waiting for credit is not taken from it."""
    free = bytes(FreeShares.all_of(packet.shares))
    return packet._replace(state=State.OPENED, opened_at=now, due_at=now + packet.ttl_micros, free=free)


def refused(packet: Packet) -> Packet:
    return packet._replace(state=State.REFUSED, due_at=None)


def is_overdue(packet: Packet, now: int) -> bool:
    """Only a funded packet expires: nothing is returned that was not spent."""
    return packet.state == State.OPENED and now >= packet.expires_at


def expired(packet: Packet, now: int) -> Packet:
    return packet._replace(
        state=State.EXPIRED, closed_at=now, due_at=None, returned_amount=packet.remaining_amount
    )


def grabbed(packet: Packet, grabs: Sequence[Grab], free: FreeShares, now: int) -> Packet:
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
    return packet if free else packet._replace(state=State.SOLD_OUT, closed_at=now, due_at=None)

"""A packet's life: recorded, then refused or opened, then sold out, expired or closed."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from windfall.redpacket.domain.free import FreeShares
from windfall.redpacket.domain.splits import Split, Terms
from windfall.values import DAY, SECOND, Micros

MIN_TTL, DEFAULT_TTL, MAX_TTL = SECOND, DAY, 30 * DAY
MAX_RECIPIENTS = 1000


class State(StrEnum):
    """The last fact made durable."""

    RECORDED = "recorded"  # the funder may or may not have paid: only credit knows
    REFUSED = "refused"  # the funder did not pay, and never will
    OPENED = "opened"
    SOLD_OUT = "sold_out"
    EXPIRED = "expired"
    CLOSED = "closed"  # early, on request


FINISHED = frozenset({State.SOLD_OUT, State.EXPIRED, State.CLOSED})
FUNDED = FINISHED | {State.OPENED}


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
    funder_id: str  # or a company's account
    unit: str
    total: int
    shares: int
    split: Split
    least: int
    most: int
    greeting: str
    campaign: str
    ttl_micros: Micros
    scope_id: str
    recipients: int  # how many; 0 lets anyone grab
    rain_id: str
    created_at: Micros
    tried_at: Micros | None  # when its funding was last attempted; None once that has its answer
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
    def terms(self) -> Terms:
        return Terms(self.split, self.total, self.shares, self.least, self.most)

    @property
    def public_id(self) -> str:
        return self.rain_id or self.id

    def admits(self, scope_id: str, *, is_recipient: bool) -> bool:
        return self.scope_id in ("", scope_id) and (is_recipient or not self.recipients)

    @property
    def remaining_amount(self) -> int:
        return self.total - self.grabbed_amount - self.returned_amount


class Hand(NamedTuple):
    """A user reaching for a packet."""

    packet_id: str
    user_id: str
    scope_id: str = ""


class Answer(NamedTuple):
    """What a grab came to. An amount of 0 is a loss: of an open packet, only a rain that is yet to start."""

    packet: Packet
    amount: int = 0
    replayed: bool = False
    eligible: bool = True


def opened(packet: Packet, now: Micros) -> Packet:
    """Its life starts here, so time spent waiting for credit is not taken from it."""
    free = bytes(FreeShares.all_of(packet.shares))
    return packet._replace(
        state=State.OPENED, opened_at=now, expires_at=now + packet.ttl_micros, free=free, tried_at=None
    )


def as_first_opened(packet: Packet) -> Packet:
    """What Send answered: the packet's terms, with all that has happened since undone."""
    return opened(packet._replace(**Packet._field_defaults), packet.opened_at)


def refused(packet: Packet, balance: int) -> Packet:
    return packet._replace(state=State.REFUSED, refused_balance=balance, tried_at=None)


def is_overdue(packet: Packet, now: Micros) -> bool:
    """Only a funded packet expires: nothing is returned that was not spent."""
    return packet.state == State.OPENED and now >= packet.expires_at


def ended(packet: Packet, now: Micros) -> Packet:
    state = State.EXPIRED if now >= packet.expires_at else State.CLOSED
    return packet._replace(state=state, closed_at=now, returned_amount=packet.remaining_amount)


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

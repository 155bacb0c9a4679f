"""A packet and its state changes: recorded, then refused or opened, then sold out, expired or closed."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from windfall.redpacket.domain.free_shares import FreeShares
from windfall.redpacket.domain.pages import SHARES_PER_PAGE
from windfall.redpacket.domain.splits import Split, SplitSpec
from windfall.values import DAY, SECOND, Micros
from windfall.values.expiry import Expiring, slice_of
from windfall.values.lists import from_text
from windfall.values.segments import NO_SEGMENTS

MIN_TTL, DEFAULT_TTL, MAX_TTL = SECOND, DAY, 30 * DAY
MAX_RECIPIENTS = 1000


class PacketState(StrEnum):
    """The last fact made durable."""

    RECORDED = "recorded"  # only credit knows yet whether the funder has paid
    REFUSED = "refused"  # the funder did not pay, and never will
    OPENED = "opened"
    SOLD_OUT = "sold_out"
    EXPIRED = "expired"
    CLOSED = "closed"  # early, on request


FINISHED = frozenset({PacketState.SOLD_OUT, PacketState.EXPIRED, PacketState.CLOSED})
FUNDED = FINISHED | {PacketState.OPENED}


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
    funder_id: str  # a user's account or a company's
    unit: str
    total: int
    shares: int
    split: Split
    least: int  # the request's min_share
    most: int  # the request's max_share
    greeting: str
    campaign: str
    ttl_micros: Micros
    scope_id: str
    recipients: int  # how many; 0 lets anyone grab
    rain_id: str
    created_at: Micros
    tried_at: Micros | None  # when its funding was last attempted; None once credit has answered
    state: PacketState = PacketState.RECORDED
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
    expiring: str | None = None  # the parts of its funding that were expiring credit, the soonest first
    funding_offset: int = 0  # for a rain's part, how much of that funding the parts before it hold

    def expiring_within(self, offset: int, amount: int) -> list[Expiring]:
        """The grabs take the total in order, and the remainder comes last. So a packet renews no credit."""
        return slice_of(from_text(Expiring, self.expiring), self.funding_offset + offset, amount)

    @property
    def split_spec(self) -> SplitSpec:
        return SplitSpec(self.split, self.total, self.shares, self.least, self.most)

    @property
    def public_id(self) -> str:
        return self.rain_id or self.id

    def is_eligible(self, scope_id: str, *, is_recipient: bool) -> bool:
        return self.scope_id in ("", scope_id) and (is_recipient or not self.recipients)

    @property
    def sheds_pages(self) -> bool:
        """Whether its shares' amounts are deleted. Returned shares cost their sender nothing, so they must
        not take up much room. Each grab keeps its own amount."""
        return self.shares > SHARES_PER_PAGE and self.state in (PacketState.EXPIRED, PacketState.CLOSED)

    @property
    def remaining_amount(self) -> int:
        return self.total - self.grabbed_amount - self.returned_amount


class GrabCommand(NamedTuple):
    """One user's attempt to grab a packet or a rain."""

    packet_id: str
    user_id: str
    scope_id: str = ""
    segments: frozenset[str] = NO_SEGMENTS
    share: int | None = None  # what Redis proposes, which it does only for a user whom it has not seen

    @property
    def key(self) -> tuple[str, str]:
        """The key of the user's rows in `grabs` and `recipients`."""
        return self.packet_id, self.user_id


class GrabResult(NamedTuple):
    """An amount of 0 is a loss. If the user is eligible and the packet open, it is a rain yet to start."""

    packet: Packet
    amount: int = 0
    replayed: bool = False
    eligible: bool = True


def mark_opened(packet: Packet, now: Micros) -> Packet:
    """The TTL counts from now, so that the time spent waiting for credit does not shorten it."""
    free = bytes(FreeShares.all_of(packet.shares))
    return packet._replace(
        state=PacketState.OPENED, opened_at=now, expires_at=now + packet.ttl_micros, free=free, tried_at=None
    )


def as_first_opened(packet: Packet) -> Packet:
    """The packet as it was when it opened, so that a replayed Send gives the same reply."""
    return mark_opened(packet._replace(**Packet._field_defaults), packet.opened_at)


def mark_refused(packet: Packet, balance: int) -> Packet:
    """Nobody can ever read its greeting, so that is not kept."""
    return packet._replace(state=PacketState.REFUSED, refused_balance=balance, tried_at=None, greeting="")


def is_overdue(packet: Packet, now: Micros) -> bool:
    """Only a funded packet expires, so credit that was never spent is never returned."""
    return packet.state == PacketState.OPENED and now >= packet.expires_at


def mark_ended(packet: Packet, now: Micros) -> Packet:
    state = PacketState.EXPIRED if now >= packet.expires_at else PacketState.CLOSED
    return packet._replace(state=state, closed_at=now, returned_amount=packet.remaining_amount)


def add_grabs(packet: Packet, grabs: Sequence[Grab], free: FreeShares, now: Micros) -> Packet:
    """The grabs are in order of position, and `free` holds the shares that remain after them."""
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
    return packet if free else packet._replace(state=PacketState.SOLD_OUT, closed_at=now)

"""A rain is one payment, spread over parts that are ordinary packets.

Each user tries the parts in an order that their id decides, and moves on only from a part that has finished
without them. A finished part never reopens, so all of a user's attempts stop at the same part. The user
therefore wins at most once, with no lock across parts.
"""

import zlib
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from windfall.redpacket.domain.packet import Packet, PacketState
from windfall.redpacket.domain.splits import MAX_SHARES
from windfall.sharding import SLOTS
from windfall.values import Micros

MAX_RAIN_SHARES = 100 * MAX_SHARES


class FundingStage(StrEnum):
    RECORDED = "recorded"  # it may or may not be paid for, and have some of its parts
    REFUSED = "refused"  # it was not paid for; putting it again starts another funding
    FUNDED = "funded"
    CLOSING = "closing"
    CLOSED = "closed"


class Funding(NamedTuple):
    rain_id: str
    id: str
    parts: int
    opens_at: Micros
    expires_at: Micros
    created_at: Micros
    tried_at: Micros | None  # None when the recovery worker has nothing to do
    stage: FundingStage = FundingStage.RECORDED
    refused_balance: int = 0

    @property
    def is_funded(self) -> bool:
        return self.stage not in (FundingStage.RECORDED, FundingStage.REFUSED)

    @property
    def part_ids(self) -> list[str]:
        """Each starts with a slot, as a packet's id does. Its shape differs, so no request can name it.
        Credit reads the funding's id from it, to find the Spend that paid for the part."""
        stride = max(SLOTS // self.parts, 1)
        return [f"{n * SLOTS // self.parts + n % stride:03x}-{self.id}-{n}" for n in range(self.parts)]


def count_parts(shares: int, databases: int) -> int:
    """The fewest parts that hold the shares and give every database the same number of parts."""
    return min(-(-shares // (databases * MAX_SHARES)) * databases, shares)


def split_into_parts(whole: Packet, funding: Funding) -> list[Packet]:
    """Each part has the same mean share as the whole rain, to within rounding."""
    shares = [whole.shares * n // funding.parts for n in range(funding.parts + 1)]
    totals = [whole.total * before // whole.shares for before in shares]
    return [
        whole._replace(
            id=part_id,
            shares=shares[n + 1] - shares[n],
            total=totals[n + 1] - totals[n],
            funding_offset=totals[n],
        )
        for n, part_id in enumerate(funding.part_ids)
    ]


def parts_in_grab_order(part_ids: list[str], user_id: str) -> list[str]:
    first = zlib.crc32(user_id.encode()) % len(part_ids)
    return part_ids[first:] + part_ids[:first]


def combine_parts(whole: Packet, parts: Sequence[Packet]) -> Packet:
    """Adds the parts up into one packet that describes the rain."""
    states = {part.state for part in parts}
    state = next(
        s
        for s in (PacketState.OPENED, PacketState.CLOSED, PacketState.EXPIRED, PacketState.SOLD_OUT)
        if s in states
    )
    best = min(parts, key=lambda part: (-part.luckiest_amount, part.luckiest_at))
    return best._replace(
        id=whole.id,
        total=whole.total,
        shares=whole.shares,
        state=state,
        closed_at=None if state == PacketState.OPENED else max(part.closed_at or 0 for part in parts),
        grabbed_count=sum(part.grabbed_count for part in parts),
        grabbed_amount=sum(part.grabbed_amount for part in parts),
        returned_amount=sum(part.returned_amount for part in parts),
    )

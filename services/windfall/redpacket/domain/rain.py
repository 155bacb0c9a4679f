"""A rain is one payment, spread over parts that are packets like any other.

Each user tries the parts in an order of their own, and moves on only from a part that has finished without
them. That is final, so all their attempts stop at the same part: they win once, with no lock across parts.
"""

import zlib
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from windfall.redpacket.domain.packet import Packet, State
from windfall.redpacket.domain.splits import MAX_SHARES
from windfall.sharding import SLOTS
from windfall.values import Micros

MAX_RAIN_SHARES = 100 * MAX_SHARES


class Stage(StrEnum):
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
    tried_at: Micros | None  # None when there is nothing for the completer to do
    stage: Stage = Stage.RECORDED
    refused_balance: int = 0

    @property
    def is_funded(self) -> bool:
        return self.stage not in (Stage.RECORDED, Stage.REFUSED)

    @property
    def part_ids(self) -> list[str]:
        """They start with a slot, as a packet's id does, but are not shaped like one: nobody can grab one."""
        stride = max(SLOTS // self.parts, 1)
        return [f"{n * SLOTS // self.parts + n % stride:03x}-{self.id}-{n}" for n in range(self.parts)]


def count_parts(shares: int, databases: int) -> int:
    """As few as give every database the same number."""
    return min(-(-shares // (databases * MAX_SHARES)) * databases, shares)


def parts_of(whole: Packet, funding: Funding) -> list[Packet]:
    """Their mean shares are the whole's, to within rounding."""
    shares = [whole.shares * n // funding.parts for n in range(funding.parts + 1)]
    totals = [whole.total * before // whole.shares for before in shares]
    return [
        whole._replace(id=part_id, shares=shares[n + 1] - shares[n], total=totals[n + 1] - totals[n])
        for n, part_id in enumerate(funding.part_ids)
    ]


def in_turn(part_ids: list[str], user_id: str) -> list[str]:
    first = zlib.crc32(user_id.encode()) % len(part_ids)
    return part_ids[first:] + part_ids[:first]


def together(whole: Packet, parts: Sequence[Packet]) -> Packet:
    """The rain as one packet."""
    states = {part.state for part in parts}
    state = next(s for s in (State.OPENED, State.CLOSED, State.EXPIRED, State.SOLD_OUT) if s in states)
    best = min(parts, key=lambda part: (-part.luckiest_amount, part.luckiest_at))
    return best._replace(
        id=whole.id,
        total=whole.total,
        shares=whole.shares,
        state=state,
        closed_at=None if state == State.OPENED else max(part.closed_at or 0 for part in parts),
        grabbed_count=sum(part.grabbed_count for part in parts),
        grabbed_amount=sum(part.grabbed_amount for part in parts),
        returned_amount=sum(part.returned_amount for part in parts),
    )

"""Which of a packet's shares nobody has won."""

import struct
from bisect import bisect_right

MAX_RUNS = 64
MAX_BYTES = MAX_RUNS * 8


class FreeShares:
    """The free shares as sorted runs, `[start, stop, start, stop, …]`, small enough for the packet's row.

    Shares go out in order, so there is mostly one run. A gap opens where a proposal overtakes another,
    or is never committed. The number of runs is capped, so no cost here grows with the packet.
    """

    def __init__(self, packed: bytes) -> None:
        self._edges: list[int] = list(struct.unpack(f"<{len(packed) // 4}I", packed))

    @classmethod
    def all_of(cls, count: int) -> "FreeShares":
        return cls(struct.pack("<2I", 0, count))

    def __bytes__(self) -> bytes:
        return struct.pack(f"<{len(self._edges)}I", *self._edges)

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __contains__(self, share: int) -> bool:
        return bisect_right(self._edges, share) % 2 == 1

    def take(self, proposed: int | None) -> int:
        """Takes the proposed share if it is free, else the lowest free one. There must be one."""
        if proposed is not None and self._remove(proposed):
            return proposed
        lowest = self._edges[0]
        self._remove(lowest)
        return lowest

    def _remove(self, share: int) -> bool:
        after = bisect_right(self._edges, share)
        if after % 2 == 0:
            return False
        start, stop = self._edges[after - 1 : after + 1]
        below = [start, share] if start < share else []
        above = [share + 1, stop] if share + 1 < stop else []
        if below and above and len(self._edges) == 2 * MAX_RUNS:
            return False  # too many gaps: the grab fills the lowest instead of making another
        self._edges[after - 1 : after + 1] = below + above
        return True

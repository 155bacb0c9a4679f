"""The three ways to cut a total. With each, every share is at least 1 and they sum to the total."""

from enum import StrEnum
from random import Random

from windfall.errors import InvalidArgument

MAX_SHARES = 100_000


class Split(StrEnum):
    FAIR = "fair"
    SPEED = "speed"
    EQUAL = "equal"


def check_split(total: int, count: int) -> None:
    if total < 1:
        raise InvalidArgument(field="total", problem="must be at least 1")
    if not 1 <= count <= MAX_SHARES:
        raise InvalidArgument(field="count", problem=f"must be from 1 to {MAX_SHARES:,}")
    if total < count:
        raise InvalidArgument(field="total", problem=f"must be at least count ({count}), for 1 a share")


def cut(split: Split, total: int, count: int, random: Random) -> list[int]:
    """The shares, in the order in which they are handed out."""
    check_split(total, count)
    return _CUTTERS[split](total, count, random)


def _fair(total: int, count: int, random: Random) -> list[int]:
    shares = []
    for hands in range(count, 1, -1):
        # From 1 to just under twice the mean: centred on the mean, and it leaves 1 for every other hand.
        shares.append(random.randrange(1, 2 * total // hands))
        total -= shares[-1]
    shares.append(total)
    # Rounding and the wider spread of late cuts would otherwise favour the back of the queue.
    random.shuffle(shares)
    return shares


def _speed(total: int, count: int, random: Random) -> list[int]:
    shares = []
    for others in range(count - 1, 0, -1):
        shares.append(random.randint(1, total - others))
        total -= shares[-1]
    return [*shares, total]


def _equal(total: int, count: int, random: Random) -> list[int]:
    each, spare = divmod(total, count)
    shares = [each + 1] * spare + [each] * (count - spare)
    random.shuffle(shares)
    return shares


_CUTTERS = {Split.FAIR: _fair, Split.SPEED: _speed, Split.EQUAL: _equal}

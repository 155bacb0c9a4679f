"""The three ways to split a total. With each, every share is within its bounds, and they sum to the total."""

from enum import StrEnum
from random import Random
from typing import NamedTuple

from windfall.errors import InvalidArgument
from windfall.values import MAX_AMOUNT

MAX_SHARES = 100_000


class Split(StrEnum):
    FAIR = "fair"
    SPEED = "speed"
    EQUAL = "equal"


class SplitSpec(NamedTuple):
    """The total to split, and how to split it."""

    split: Split
    total: int
    shares: int
    min_share: int = 1
    max_share: int = MAX_AMOUNT

    def validate(self, path: str = "", max_count: int = MAX_SHARES) -> None:
        _, total, shares, min_share, max_share = self
        min_total, max_total = min_share * shares, max_share * shares
        problems = (
            (total < 1, "total", "must be at least 1"),
            (not 1 <= shares <= max_count, "count", f"must be from 1 to {max_count:,}"),
            (max_share < min_share, "max_share", f"must be at least min_share ({min_share:,})"),
            (total < min_total, "total", f"must be at least {min_total:,}, for {min_share:,} a share"),
            (total > max_total, "total", f"must be at most {max_total:,}, for {max_share:,} a share"),
        )
        for wrong, field, problem in problems:
            if wrong:
                raise InvalidArgument(field=path + field, problem=problem)


def split_total(spec: SplitSpec, random: Random) -> list[int]:
    """The shares, in the order in which they are won."""
    spec.validate()
    split, total, count, min_share, max_share = spec
    if split == Split.EQUAL:
        each, spare = divmod(total, count)
        shares = [each + 1] * spare + [each] * (count - spare)
    else:
        shares = []
        for others in range(count - 1, -1, -1):
            low, high = max(min_share, total - max_share * others), min(max_share, total - min_share * others)
            if split == Split.FAIR:
                # Take the widest range that is centred on the mean. With no bounds, it is 1 to twice that.
                twice = 2 * total // (others + 1)
                low, high = max(low, twice - max_share), min(high, twice - min_share)
            shares.append(random.randint(low, high))
            total -= shares[-1]
    if split != Split.SPEED:
        # Rounding and the wider spread of the last shares would otherwise favour late grabs.
        random.shuffle(shares)
    return shares

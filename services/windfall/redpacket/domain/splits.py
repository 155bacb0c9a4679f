"""The three ways to cut a total. With each, every share is within its bounds, and they sum to the total."""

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


class Terms(NamedTuple):
    """What is to be cut, and how."""

    split: Split
    total: int
    shares: int
    least: int = 1
    most: int = MAX_AMOUNT

    def check(self, path: str = "", most_shares: int = MAX_SHARES) -> None:
        _, total, shares, least, most = self
        problems = (
            (total < 1, "total", "must be at least 1"),
            (not 1 <= shares <= most_shares, "count", f"must be from 1 to {most_shares:,}"),
            (most < least, "max_share", f"must be at least min_share ({least:,})"),
            (total < least * shares, "total", f"must be at least {least * shares:,}, for {least:,} a share"),
            (total > most * shares, "total", f"must be at most {most * shares:,}, for {most:,} a share"),
        )
        for wrong, field, problem in problems:
            if wrong:
                raise InvalidArgument(field=path + field, problem=problem)


def cut(terms: Terms, random: Random) -> list[int]:
    """The shares, in the order in which they are handed out."""
    terms.check()
    split, total, count, least, most = terms
    if split == Split.EQUAL:
        each, spare = divmod(total, count)
        shares = [each + 1] * spare + [each] * (count - spare)
    else:
        shares = []
        for others in range(count - 1, -1, -1):
            low, high = max(least, total - most * others), min(most, total - least * others)
            if split == Split.FAIR:  # as wide as can be centred on the mean: 1 to twice it, if unbounded
                twice = 2 * total // (others + 1)
                low, high = max(low, twice - most), min(high, twice - least)
            shares.append(random.randint(low, high))
            total -= shares[-1]
    if split != Split.SPEED:
        # Rounding and the wider spread of late cuts would otherwise favour the back of the queue.
        random.shuffle(shares)
    return shares

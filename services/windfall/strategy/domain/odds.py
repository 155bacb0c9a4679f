"""From a roll to a prize. Each prize owns as many consecutive rolls as its weight, in the order given."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Generic, TypeVar

from windfall.strategy.domain.rates import lowest_terms

MAX_TABLE_SLOTS = 10_000

T = TypeVar("T")
Lookup = Callable[[int], int]
"""A roll to the index of its weight."""


def table(weights: Sequence[int]) -> Lookup:
    slots = [index for index, weight in enumerate(weights) for _ in range(weight)]
    return slots.__getitem__


def binary_search(weights: Sequence[int]) -> Lookup:
    return partial(bisect_right, list(accumulate(weights)))


class Odds(Generic[T]):
    """Choices with exact weights. A roll is an integer from 0 up to, but not including, `total`."""

    def __init__(self, choices: Sequence[T], weights: Sequence[int]) -> None:
        weights = lowest_terms(weights)
        self.total = sum(weights)
        self.choices = choices
        self._lookup = table(weights) if self.total <= MAX_TABLE_SLOTS else binary_search(weights)

    def pick(self, roll: int) -> T:
        return self.choices[self._lookup(roll)]

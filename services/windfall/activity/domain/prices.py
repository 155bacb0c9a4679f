"""A price, which can be in several units at once."""

from collections.abc import Iterable
from typing import NamedTuple


class Price(NamedTuple):
    unit: str
    amount: int


def share_of(prices: Iterable[Price], part: int, whole: int) -> list[Price]:
    """Rounded down, in each unit."""
    return [Price(unit, amount * part // whole) for unit, amount in prices]


def describe(prices: Iterable[Price]) -> str:
    return " and ".join(f"{amount} {unit}" for unit, amount in prices)

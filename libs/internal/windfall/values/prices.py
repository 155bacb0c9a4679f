"""A price, which can be in several units at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from windfall.errors import PriceChanged

MAX_PRICES = 10


class Price(NamedTuple):
    unit: str
    amount: int


def share_of(prices: Iterable[Price], part: int, whole: int) -> list[Price]:
    """Rounded down, in each unit."""
    return [Price(unit, amount * part // whole) for unit, amount in prices]


def describe(prices: Iterable[Price]) -> str:
    return " and ".join(f"{amount} {unit}" for unit, amount in prices)


def require_price(kind: str, id: str, prices: Iterable[Price], expected: Sequence[Price]) -> None:
    """A buyer who expects nothing in particular pays whatever it costs."""
    if expected and (asked := _charged(prices)) != _charged(expected):
        raise PriceChanged(kind=kind, id=id, price=describe(asked) or "nothing")


def _charged(prices: Iterable[Price]) -> list[Price]:
    return sorted(each for each in prices if each.amount)

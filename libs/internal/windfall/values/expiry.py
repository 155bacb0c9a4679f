"""When credit expires, and how an amount is divided among its times of expiry."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple, Protocol, Self, TypeVar
from zoneinfo import ZoneInfo

from windfall.values import Micros, to_datetime, to_micros


class ExpiryRule(NamedTuple):
    when: Literal["after", "expire_time", "end_of_month", "end_of_year"]
    value: int  # a span, an instant, or a number of months or years
    zone: str = ""

    def expires_at(self, earned_at: Micros) -> Micros:
        if self.when == "after":
            return earned_at + self.value
        if self.when == "expire_time":
            return self.value
        earned = to_datetime(earned_at, ZoneInfo(self.zone))
        if self.when == "end_of_year":
            year, month = earned.year + self.value + 1, 0
        else:
            year, month = divmod(earned.year * 12 + earned.month + self.value, 12)
        return to_micros(datetime(year, month + 1, 1, tzinfo=earned.tzinfo))


class Expiring(NamedTuple):
    expires_at: Micros
    amount: int


class _HasAmount(Protocol):
    @property
    def amount(self) -> int: ...

    def _replace(self, *, amount: int) -> Self: ...


P = TypeVar("P", bound=_HasAmount)


def slice_of(parts: Iterable[P], offset: int, amount: int) -> list[P]:
    """Lay an amount out with its expiring parts first, and the rest after them. Returns the expiring parts of
    the stretch that starts at `offset`. It reads no more of `parts` than it needs."""
    found: list[P] = []
    for part in parts if amount else ():
        if (taken := min(part.amount - offset, amount)) > 0:
            found.append(part._replace(amount=taken))
            if not (amount := amount - taken):
                break
        offset = max(offset - part.amount, 0)
    return found


def total_of(parts: Iterable[_HasAmount]) -> int:
    return sum(part.amount for part in parts)

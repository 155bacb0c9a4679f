from typing import Literal, NamedTuple, Self

from windfall.errors import InsufficientCredit, LimitExceeded
from windfall.values import Micros

MAX_LIFETIME_TOTAL = 10**18  # no balance can then pass int64

Operation = Literal["grant", "spend", "refund", "reclaim"]
Ruling = Literal["refused", "cancelled", "refunded", "void"]


class Account(NamedTuple):
    user_id: str  # or a company's account, as in every row here
    unit: str
    balance: int = 0
    lifetime_total: int = 0
    entries: int = 0
    updated_at: Micros = 0

    def grant(self, amount: int, now: Micros) -> Self:
        if self.lifetime_total + amount > MAX_LIFETIME_TOTAL:
            raise LimitExceeded(what="the account's lifetime total", limit=MAX_LIFETIME_TOTAL)
        return self._post(amount, amount, now)

    def spend(self, amount: int, now: Micros) -> Self:
        if amount > self.balance:
            raise InsufficientCredit(balance=self.balance, needed=amount)
        return self._post(-amount, 0, now)

    def refund(self, amount: int, now: Micros) -> Self:
        return self._post(amount, 0, now)

    def _post(self, amount: int, earned: int, now: Micros) -> Self:
        user_id, unit, balance, lifetime_total, entries, updated_at = self
        now = max(now, updated_at)  # entries stay in order when replicas' clocks differ
        return type(self)(user_id, unit, balance + amount, lifetime_total + earned, entries + 1, now)


class Spender(NamedTuple):
    """A user's lock for Spend and Refund. No account can be that: an early Refund doesn't know the unit."""

    user_id: str


class Purpose(NamedTuple):
    source_kind: str
    source_id: str
    campaign: str
    reason: str = ""


class Entry(NamedTuple):
    user_id: str
    origin: str
    operation: Operation
    request_id: str
    digest: int
    id: str
    unit: str
    amount: int
    balance: int
    number: int  # its place in its account, from 1
    created_at: Micros
    source_kind: str
    source_id: str
    campaign: str
    reason: str


class Verdict(NamedTuple):
    """What must be remembered of a request beside its entry, if it has one, lest a delayed copy succeed.

    A Spend is `refused`, `cancelled` by a Refund that came first, or `refunded`.
    A Refund or a Reclaim that found nothing to take is `void`.
    """

    user_id: str
    origin: str
    operation: Operation
    request_id: str
    digest: int
    verdict: Ruling
    balance: int  # when it was refused
    created_at: Micros

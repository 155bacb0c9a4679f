"""Accounts, their entries, and the verdicts on requests."""

from typing import Literal, NamedTuple, Self

from windfall.credit.domain.lots import Portion
from windfall.errors import InsufficientCredit, LimitExceeded
from windfall.values import Micros
from windfall.values.expiry import total_of
from windfall.values.lists import from_text

MAX_LIFETIME_TOTAL = 10**18  # so that no balance can overflow an int64

Operation = Literal["grant", "spend", "refund", "reclaim", "expire"]
VerdictKind = Literal["refused", "cancelled", "refunded", "void"]


class Account(NamedTuple):
    user_id: str  # in every row here, this may also name a company's account
    unit: str
    balance: int = 0
    lifetime_total: int = 0
    entries: int = 0
    updated_at: Micros = 0
    shortfall: int = 0  # the sum that is unpaid, so that an account with none never reads `shortfalls`
    expiring: int = 0  # the part of the balance that is in lots, including any whose expiry is not posted yet
    lots: int = 0  # how many. An account with none never reads `lots`.
    next_expiry: Micros = 0

    def grant(self, amount: int, now: Micros) -> Self:
        if self.lifetime_total + amount > MAX_LIFETIME_TOTAL:
            raise LimitExceeded(what="the account's lifetime total", limit=MAX_LIFETIME_TOTAL)
        return self._apply(amount, amount, now)

    def spend(self, amount: int, now: Micros) -> Self:
        if amount > self.balance:
            raise InsufficientCredit(balance=self.balance, needed=amount)
        return self._apply(-amount, 0, now)

    def refund(self, amount: int, now: Micros) -> Self:
        """Credit that comes back was counted when it was earned, so no limit can refuse it."""
        return self._apply(amount, 0, now)

    def _apply(self, amount: int, granted: int, now: Micros) -> Self:
        return self._replace(
            balance=self.balance + amount,
            lifetime_total=self.lifetime_total + granted,
            entries=self.entries + 1,
            updated_at=max(now, self.updated_at),  # entries stay in order when replicas' clocks differ
        )


class SpendLock(NamedTuple):
    """The row that a user's Spends and Refunds lock.

    They can't lock the account instead, because a Refund that arrives first does not know the Spend's unit.
    """

    user_id: str


class Purpose(NamedTuple):
    """What an entry is for. `Entry` has these fields in the same order."""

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
    number: int  # its position among its account's entries, from 1
    created_at: Micros
    source_kind: str
    source_id: str
    campaign: str
    reason: str
    spend_number: int = 0  # for credit that comes back, the number of the entry that spent it
    shortfall_paid: int = 0  # by the entries that follow this one
    portions: str | None = None  # the parts of the amount that expire, the soonest first

    @property
    def expiring(self) -> list[Portion]:
        return from_text(Portion, self.portions)

    @property
    def closing_balance(self) -> int:
        """For an entry that adds credit. What has expired goes at once, unless it pays a shortfall."""
        expired = total_of(each for each in self.expiring if each.expires_at <= self.created_at)
        return self.balance - max(self.shortfall_paid, expired)


class Verdict(NamedTuple):
    """An outcome that a request's entry does not show. It is stored so that a late retry changes nothing.

    A Spend may be `refused` for lack of credit, `cancelled` by a Refund that arrived first, or `refunded`.
    A Refund or a Reclaim that found nothing to move is `void`.
    """

    user_id: str
    origin: str
    operation: Operation
    request_id: str
    digest: int
    verdict: VerdictKind
    balance: int  # the balance at the time of a refusal
    created_at: Micros  # or, for `refunded`, when the latest Refund was made
    refundable: int = 0  # for `refunded`: what the Refunds have left of the Spend
    refunds: int = 1  # and how many they are

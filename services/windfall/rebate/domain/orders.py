"""What is recorded of a behaviour: one order, and a row for each reward."""

from datetime import date
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from windfall.rebate.domain.days import Streak
from windfall.rebate.domain.rules import Earning, Rule
from windfall.values import Micros

DEFAULT_CHECK_IN = "check_in"


class Member(NamedTuple):
    """A user's lock, under which their orders are numbered and their streaks counted."""

    user_id: str
    orders: int = 0
    updated_at: Micros = 0

    def next_order(self, now: Micros) -> Self:
        # A replica whose clock is behind must not check in for the day before the latest check-in.
        return self._replace(orders=self.orders + 1, updated_at=max(now, self.updated_at))


class Cause(NamedTuple):
    """What makes an order unique for ever: a behaviour and a day, or an origin and its request id."""

    user_id: str
    operation: Literal["check_in", "report"]
    scope: str
    reference: str


class Order(NamedTuple):
    user_id: str
    operation: Literal["check_in", "report"]
    scope: str
    reference: str
    id: str
    number: int  # its place among its user's orders, from 1
    origin: str
    digest: int
    behavior: str
    amount: int
    occurred_at: Micros
    day: str
    streak_days: int
    rewards: int
    created_at: Micros

    @property
    def streak(self) -> Streak:
        return Streak(date.fromisoformat(self.day), self.streak_days)

    @property
    def reward_keys(self) -> list[tuple[str, str, int]]:
        return [(self.user_id, self.id, place) for place in range(self.rewards)]


class State(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"
    UNPAID = "unpaid"  # past the budget
    CAPPED = "capped"


class Reward(NamedTuple):
    user_id: str
    order_id: str
    place: int
    rebate_id: str
    campaign: str
    created_at: Micros
    tried_at: Micros | None  # None once it is settled, which hides it from the completer
    sku_id: str  # empty for credit
    unit: str
    amount: int  # 1 for a SKU
    needs: int  # these three say what it would have been for a smaller behaviour
    rate: int
    per: int
    budgeted: bool = False
    state: State = State.PENDING
    failure: bytes = b""
    reversed: int = 0

    @property
    def is_owed(self) -> bool:
        return self.state in (State.PENDING, State.DELIVERED)

    @property
    def id(self) -> str:
        return f"{self.order_id}-{self.place}"

    @property
    def request_id(self) -> str:
        """Of its delivery, by call and by event alike."""
        return f"rebate:{self.id}"

    def settled(self, failure: bytes) -> Self:
        state = State.FAILED if failure else State.DELIVERED
        return self._replace(state=state, failure=failure, tried_at=None)

    def withheld(self, state: State) -> Self:
        return self._replace(state=state, tried_at=None)

    def worth(self, behavior_amount: int | None) -> int:
        """What the user keeps of it if only this much of the behaviour stands, or none."""
        if behavior_amount is None or behavior_amount < self.needs:
            return 0
        return min(self.amount, self.rate * behavior_amount // self.per) if self.per else self.amount


def owed(order: Order, place: int, rule: Rule, earning: Earning) -> Reward:
    (terms, amount, needs), now = earning, order.created_at
    gift = terms.sku_id, terms.unit, amount, needs, terms.amount, terms.per
    return Reward(order.user_id, order.id, place, rule.id, rule.campaign, now, now, *gift)

"""What is recorded of a behaviour: one order, and a row for each reward."""

from datetime import date
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from windfall.rebate.domain.attendance import CheckedDay
from windfall.rebate.domain.days import Streak
from windfall.rebate.domain.rules import Earning, RebateRule
from windfall.values import Micros
from windfall.values.win_ids import REWARDED

DEFAULT_CHECK_IN = "check_in"


class RebateUser(NamedTuple):
    """A row of `members`. A transaction locks it to number the user's orders and count their streaks."""

    user_id: str
    orders: int = 0
    updated_at: Micros = 0

    def next_order(self, now: Micros) -> Self:
        # A replica whose clock is behind must not check in for the day before the latest check-in.
        return self._replace(orders=self.orders + 1, updated_at=max(now, self.updated_at))


class OrderKey(NamedTuple):
    """An order's primary key. It ends with a check-in's behaviour and day, or a report's origin and id."""

    user_id: str
    operation: Literal["check_in", "report"]
    scope: str
    reference: str


class RebateOrder(NamedTuple):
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
    streak_days: int  # a make-up of an earlier day raises it
    rewards: int
    created_at: Micros
    steps: int = 0  # how many tasks it counts towards
    made_up: bool = False

    @property
    def checked_day(self) -> CheckedDay:
        return CheckedDay(date.fromisoformat(self.day), self.occurred_at, self.streak_days)

    @property
    def step_keys(self) -> list[tuple[str, str, int]]:
        return [(self.user_id, self.id, place) for place in range(self.steps)]

    @property
    def streak(self) -> Streak:
        return Streak(date.fromisoformat(self.day), self.streak_days)

    @property
    def reward_keys(self) -> list[tuple[str, str, int]]:
        return [(self.user_id, self.id, place) for place in range(self.rewards)]


class RewardState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"
    UNPAID = "unpaid"  # the campaign's budget could not pay it
    CAPPED = "capped"


class Reward(NamedTuple):
    user_id: str
    order_id: str
    place: int
    rebate_id: str
    campaign: str
    created_at: Micros
    tried_at: Micros | None  # None once it is not pending, which hides it from the recovery worker
    sku_id: str
    unit: str  # of credit, or of an award of credit
    amount: int  # 1 if it has no unit
    needs: int  # with rate and per, it lets a partial reversal work out what a smaller amount earns
    rate: int
    per: int
    budgeted: bool = False
    state: RewardState = RewardState.PENDING
    failure: bytes = b""
    reversed: int = 0
    collect_shortfall: bool = False
    # The periods of the caps that it used, if a reversal is to restore them. The rule's caps may change.
    times_periods: str = ""
    credit_periods: str = ""
    expires_at: Micros = 0  # 0 leaves that to the unit
    award_id: str = ""
    award: bytes | None = None  # what its win keeps of the award
    for_task: bool = False  # then the task's progress decides whether the user keeps it, and not its order

    @property
    def is_owed(self) -> bool:
        return self.state in (RewardState.PENDING, RewardState.DELIVERED)

    @property
    def id(self) -> str:
        return f"{self.order_id}-{self.place}"

    @property
    def win_id(self) -> str:
        return REWARDED + self.id

    @property
    def request_id(self) -> str:
        """The idempotency key of its delivery, which the call and the event share."""
        return f"rebate:{self.id}"

    def mark_settled(self, failure: bytes) -> Self:
        state = RewardState.FAILED if failure else RewardState.DELIVERED
        return self._replace(state=state, failure=failure, tried_at=None)

    def mark_withheld(self, state: RewardState) -> Self:
        return self._replace(state=state, tried_at=None)

    def amount_kept(self, behavior_amount: int | None) -> int:
        """What the user keeps if only this much of the behaviour remains. None means that nothing remains."""
        if behavior_amount is None or behavior_amount < self.needs:
            return 0
        return min(self.amount, self.rate * behavior_amount // self.per) if self.per else self.amount


def new_reward(order: RebateOrder, place: int, rule: RebateRule, earning: Earning) -> Reward:
    (spec, amount, needs), now = earning, order.created_at
    is_sent = bool(spec.award_id)  # an award's event is all its delivery, and can't be refused
    columns = spec.sku_id, spec.unit, amount, needs, spec.amount, spec.per
    return Reward(
        order.user_id,
        order.id,
        place,
        rule.id,
        rule.campaign,
        now,
        None if is_sent else now,
        *columns,
        state=RewardState.DELIVERED if is_sent else RewardState.PENDING,
        collect_shortfall=rule.collect_shortfall,
        expires_at=spec.expiry.expires_at(now) if spec.expiry else 0,
        award_id=spec.award_id,
        award=spec.award,
        for_task=rule.task is not None,
    )

"""Tasks: a goal that a user's behaviours in one period add up to.

Progress is the sum of its steps, one for each order that counts. Nothing about it depends on their order.
"""

from datetime import date, timedelta
from typing import NamedTuple, Self

from windfall.rebate.domain.days import ONE_DAY, next_month
from windfall.values import Micros
from windfall.values.periods import CapPeriod

MAX_TOTAL = 10**18  # far past any goal, and within a column


class Goal(NamedTuple):
    period: CapPeriod
    times: int  # one of these two is 0
    total: int

    def progress_key(self, user_id: str, rebate_id: str, day: date) -> tuple[str, str, str]:
        return user_id, rebate_id, self.period.span(day)

    def next_period(self, day: date) -> date | None:
        monday = CapPeriod.WEEK.first_day(day) + timedelta(weeks=1)
        return {"day": day + ONE_DAY, "week": monday, "month": next_month(day)}.get(self.period)


class Step(NamedTuple):
    """What one order adds to one task."""

    user_id: str
    order_id: str
    place: int
    rebate_id: str
    span: str
    needs: int  # the smallest amount of the behaviour that counts
    times: int  # 1, or 0 once it is reversed
    total: int
    updated_at: Micros

    @property
    def progress_key(self) -> tuple[str, str, str]:
        return self.user_id, self.rebate_id, self.span

    def reduced_to(self, remaining_amount: int | None, now: Micros) -> Self:
        if remaining_amount is None or remaining_amount < self.needs:
            return self._replace(times=0, total=0, updated_at=now)
        return self._replace(total=min(self.total, remaining_amount), updated_at=now)


class Progress(NamedTuple):
    user_id: str
    rebate_id: str
    span: str
    times: int = 0
    total: int = 0
    updated_at: Micros = 0
    # The rest are set while the task is completed: the goal that was reached, and where its rewards are.
    goal_times: int = 0
    goal_total: int = 0
    order_id: str = ""
    day: str = ""
    first_place: int = 0
    rewards: int = 0

    @property
    def is_completed(self) -> bool:
        return bool(self.order_id)

    @property
    def has_fallen_short(self) -> bool:
        """Of the goal that completed it, whatever the rule's goal is now."""
        return self.times < self.goal_times or self.total < self.goal_total

    @property
    def reward_keys(self) -> list[tuple[str, str, int]]:
        return [(self.user_id, self.order_id, self.first_place + each) for each in range(self.rewards)]

    def reaches(self, goal: Goal) -> bool:
        return self.times >= goal.times and self.total >= goal.total

    def add(self, step: Step) -> Self:
        times, total = self.times + step.times, self.total + step.total
        return self._replace(times=times, total=total, updated_at=step.updated_at)

    def without(self, step: Step) -> Self:
        return self._replace(times=self.times - step.times, total=self.total - step.total)

    def mark_completed(self, goal: Goal, order_id: str, day: str, places: range) -> Self:
        return self._replace(
            goal_times=goal.times,
            goal_total=goal.total,
            order_id=order_id,
            day=day,
            first_place=places.start,
            rewards=len(places),
        )

    def reopen(self) -> "Progress":
        return Progress(self.user_id, self.rebate_id, self.span, self.times, self.total, self.updated_at)

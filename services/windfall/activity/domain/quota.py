"""How many draws a user may make in an activity: in all, this month and today."""

from typing import NamedTuple, Self

from windfall.errors import QuotaExhausted


class Quota(NamedTuple):
    """One user's standing in one activity.

    Only the latest day and month are counted, so a draw writes this one row whatever the date.
    """

    user_id: str
    activity_id: str
    granted: int = 0
    used: int = 0
    day_cap: int = 0
    month_cap: int = 0
    day: str = ""
    day_used: int = 0
    month_used: int = 0
    settled_through: int = 0  # every draw up to this number has its result
    rule_state: bytes = b""  # what the strategy's rules remember after that draw

    @property
    def total_left(self) -> int:
        return self.granted - self.used

    @property
    def month_left(self) -> int:
        return min(self.total_left, self.month_cap - self.month_used)

    @property
    def day_left(self) -> int:
        return min(self.month_left, self.day_cap - self.day_used)

    def on(self, day: str) -> Self:
        """The quota as of a day. It never turns back, so a slow clock can't open yesterday again."""
        if day <= self.day:
            return self
        same_month = day[:7] == self.day[:7]
        return self._replace(day=day, day_used=0, month_used=self.month_used if same_month else 0)

    def add(self, draws: int, per_day: int, per_month: int) -> Self:
        return self._replace(
            granted=self.granted + draws,
            day_cap=self.day_cap + per_day,
            month_cap=self.month_cap + per_month,
        )

    def take(self, count: int) -> Self:
        """Use `count` draws, or none. The refusal names the limit that lasts longest."""
        if count > self.day_left:
            limits = (("total", self.total_left), ("month", self.month_left), ("day", self.day_left))
            limit, left = next((limit, left) for limit, left in limits if left < count)
            raise QuotaExhausted(limit=limit, left=left, needed=count)
        return self._replace(
            used=self.used + count, day_used=self.day_used + count, month_used=self.month_used + count
        )

"""How many draws a user may make in an activity: in all, this month and today."""

from typing import NamedTuple, Self

from windfall.errors import QuotaExhausted


class Daily(NamedTuple):
    """What the activity gives every user each day, and the most that it lets them draw."""

    free: int = 0
    limit: int | None = None


class Left(NamedTuple):
    free: int
    today_only: int
    lasting: int
    month: int
    day: int  # within the caps that SKUs gave
    daily_limit: int | None

    @property
    def total(self) -> int:
        return self.free + self.today_only + self.lasting

    @property
    def now(self) -> int:
        return self.day if self.daily_limit is None else min(self.day, self.daily_limit)


class Taken(NamedTuple):
    """Which kinds of draw an order used. Those that lapse go first."""

    free: int
    today_only: int
    lasting: int


class Quota(NamedTuple):
    """One user's standing in one activity.

    Only the latest day and month are counted, so a draw writes this one row whatever the date.
    """

    user_id: str
    activity_id: str
    used: int = 0  # of every kind, so also the number of the last draw
    granted: int = 0  # lasting draws, as are the next five
    lasting_used: int = 0
    day_cap: int = 0
    month_cap: int = 0
    day_lasting_used: int = 0
    month_used: int = 0
    day: str = ""
    free_used: int = 0
    today_granted: int = 0
    today_used: int = 0
    settled_through: int = 0  # every draw up to this number has its result
    rule_state: bytes = b""  # what the strategy's rules remember after that draw

    @property
    def day_used(self) -> int:
        return self.free_used + self.today_used + self.day_lasting_used

    def left(self, daily: Daily) -> Left:
        free, today_only = max(daily.free - self.free_used, 0), self.today_granted - self.today_used
        lasting = self.granted - self.lasting_used
        month = min(lasting, self.month_cap - self.month_used)
        day = min(month, self.day_cap - self.day_lasting_used)
        limit = None if daily.limit is None else max(daily.limit - self.day_used, 0)
        return Left(free, today_only, lasting, free + today_only + month, free + today_only + day, limit)

    def on(self, day: str) -> Self:
        """The quota as of a day. It never turns back, so a slow clock can't open yesterday again."""
        if day <= self.day:
            return self
        month_used = self.month_used if day[:7] == self.day[:7] else 0
        return self._replace(
            day=day, month_used=month_used, day_lasting_used=0, free_used=0, today_granted=0, today_used=0
        )

    def add(self, draws: int, per_day: int, per_month: int) -> Self:
        return self._replace(
            granted=self.granted + draws,
            day_cap=self.day_cap + per_day,
            month_cap=self.month_cap + per_month,
        )

    def add_for_today(self, draws: int) -> Self:
        return self._replace(today_granted=self.today_granted + draws)

    def without(self, draws: int, per_day: int, per_month: int) -> Self:
        """Undo `add`, as far as it has not been used."""
        return self._replace(
            granted=max(self.granted - draws, self.lasting_used),
            day_cap=max(self.day_cap - per_day, self.day_lasting_used),
            month_cap=max(self.month_cap - per_month, self.month_used),
        )

    def without_todays(self, draws: int) -> Self:
        return self._replace(today_granted=max(self.today_granted - draws, self.today_used))

    def take(self, count: int, daily: Daily) -> tuple[Self, Taken]:
        """Use `count` draws, or none. The refusal names the limit that lasts longest."""
        left = self.left(daily)
        if count > left.now:
            limits = {"total": left.total, "month": left.month, "day": left.day, "daily_limit": left.now}
            limit = next(limit for limit in limits if limits[limit] < count)
            raise QuotaExhausted(limit=limit, left=limits[limit], needed=count)
        free = min(count, left.free)
        today_only = min(count - free, left.today_only)
        lasting = count - free - today_only
        after = self._replace(
            used=self.used + count,
            free_used=self.free_used + free,
            today_used=self.today_used + today_only,
            lasting_used=self.lasting_used + lasting,
            day_lasting_used=self.day_lasting_used + lasting,
            month_used=self.month_used + lasting,
        )
        return after, Taken(free, today_only, lasting)

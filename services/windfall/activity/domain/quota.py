"""How many draws a user may make in an activity: in all, this month and today."""

from typing import NamedTuple, Self

from windfall.errors import QuotaExhausted


class DailySpec(NamedTuple):
    """The free draws that an activity gives every user each day, and its limit on a user's draws a day."""

    free: int = 0
    limit: int | None = None


class QuotaLeft(NamedTuple):
    """The draws that a user has left. Free and today-only draws expire at midnight; lasting ones don't."""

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
    def available(self) -> int:
        """How many draws the user can make now."""
        return self.day if self.daily_limit is None else min(self.day, self.daily_limit)


class QuotaTaken(NamedTuple):
    """Which kinds of draw an order used. Those that expire are used first."""

    free: int
    today_only: int
    lasting: int


class Quota(NamedTuple):
    """One user's draws, granted and used, in one activity.

    Only the latest day and month are counted, so a draw writes this one row whatever the date.
    """

    user_id: str
    activity_id: str
    used: int = 0  # draws of every kind, so this is also the number of the last draw
    granted: int = 0  # this field and the next five count only lasting draws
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

    def rule_state_before(self, draw_number: int) -> bytes | None:
        """The rule state to roll this draw from, or None unless it is the first draw without a result."""
        return self.rule_state if draw_number == self.settled_through + 1 else None

    def left(self, daily: DailySpec) -> QuotaLeft:
        free, today_only = max(daily.free - self.free_used, 0), self.today_granted - self.today_used
        lasting = self.granted - self.lasting_used
        month = min(lasting, self.month_cap - self.month_used)
        day = min(month, self.day_cap - self.day_lasting_used)
        limit = None if daily.limit is None else max(daily.limit - self.day_used, 0)
        return QuotaLeft(free, today_only, lasting, free + today_only + month, free + today_only + day, limit)

    def as_of(self, day: str) -> Self:
        """The quota as of a day. It never goes back, so a slow clock can't reopen yesterday."""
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

    def revoke(self, draws: int, per_day: int, per_month: int) -> Self:
        """Undo `add`, except for the draws that have been used."""
        return self._replace(
            granted=max(self.granted - draws, self.lasting_used),
            day_cap=max(self.day_cap - per_day, self.day_lasting_used),
            month_cap=max(self.month_cap - per_month, self.month_used),
        )

    def revoke_for_today(self, draws: int) -> Self:
        return self._replace(today_granted=max(self.today_granted - draws, self.today_used))

    def take(self, count: int, daily: DailySpec) -> tuple[Self, QuotaTaken]:
        """Use `count` draws, or none. The refusal names the limit that lasts longest."""
        left = self.left(daily)
        if count > left.available:
            limits = {
                "total": left.total,
                "month": left.month,
                "day": left.day,
                "daily_limit": left.available,
            }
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
        return after, QuotaTaken(free, today_only, lasting)

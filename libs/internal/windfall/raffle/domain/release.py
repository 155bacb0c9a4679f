"""Paced stock: how much of a total has been released by a given time. Releases are stored as JSON."""

from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

from windfall.values import DAY, Micros, to_datetime, to_micros


@dataclass(frozen=True, slots=True)
class EvenRelease:
    """Divides the time into one equal interval for each unit, and releases the unit at its start."""

    begins: Micros
    ends: Micros

    def released(self, total: int, now: Micros) -> int:
        if now < self.begins:
            return 0
        return min(total * (now - self.begins) // (self.ends - self.begins) + 1, total)

    def next_after(self, total: int, now: Micros) -> Micros | None:
        released = self.released(total, now)
        return self.begins - released * (self.ends - self.begins) // -total if released < total else None


@dataclass(frozen=True, slots=True)
class DailyRelease:
    """Releases a number of units each day, at the time of day of `begins`. The last number repeats."""

    begins: Micros
    daily: tuple[int, ...]
    zone: str

    def released(self, total: int, now: Micros) -> int:
        days = self._days_begun(now)
        return min(sum(self.daily[:days]) + self.daily[-1] * max(days - len(self.daily), 0), total)

    def next_after(self, total: int, now: Micros) -> Micros | None:
        if self.released(total, now) == total:
            return None
        begun = self._days_begun(now)
        return self._start(next((day for day, n in enumerate(self.daily) if day >= begun and n), begun))

    def _days_begun(self, now: Micros) -> int:
        day = max((now - self.begins) // DAY - 1, 0)  # a day short, as clocks may have been put back
        while self._start(day) <= now:
            day += 1
        return day

    def _start(self, day: int) -> Micros:
        return to_micros(to_datetime(self.begins, ZoneInfo(self.zone)) + timedelta(days=day))


Release = EvenRelease | DailyRelease


@dataclass(frozen=True, slots=True)
class Supply:
    """A lifetime stock, and the pace of its release. Units that nobody takes stay available."""

    total: int
    release: Release | None = None

    def available(self, taken: int, now: Micros) -> int:
        return max((self.release.released(self.total, now) if self.release else self.total) - taken, 0)

    def next_release(self, now: Micros) -> Micros | None:
        return self.release.next_after(self.total, now) if self.release else None


def pace_problem(total: int | None, release: Release | None) -> tuple[str, str] | None:
    """The field that keeps a stock from being released, and why."""
    if release and total is None:
        return "release", "needs a stock to release"
    daily = release.daily if isinstance(release, DailyRelease) else ()
    if daily[-1:] == (0,) and sum(daily) < (total or 0):
        return (
            "release.daily",
            f"ends in 0 after {sum(daily):,} of {total:,}, so the rest would never be released",
        )
    return None

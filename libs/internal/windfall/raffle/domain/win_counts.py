"""The counters in a user's rule state that say how often they have won an award, ever or in one period."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from windfall.raffle.domain.draws import RuleState
from windfall.values.periods import CapPeriod


def wins_of(state: RuleState, award_id: str, period: CapPeriod, day: str) -> int:
    """In the period that has this day."""
    is_current = period is CapPeriod.EVER or state.get(f"since:{period}", 0) >= _start(period, day)
    return state.get(_prefix(period) + award_id, 0) if is_current else 0


def count_win(counters: dict[str, int], award_id: str, periods: Iterable[CapPeriod], day: str) -> None:
    """Only the latest period of each kind is kept. It never goes back, so nothing can reopen yesterday."""
    for period in periods:
        prefix = _prefix(period)
        if period is not CapPeriod.EVER and counters.get(f"since:{period}", 0) < _start(period, day):
            for key in [key for key in counters if key.startswith(prefix)]:
                del counters[key]
            counters[f"since:{period}"] = _start(period, day)
        counters[prefix + award_id] = counters.get(prefix + award_id, 0) + 1


def _prefix(period: CapPeriod) -> str:
    return "won:" if period is CapPeriod.EVER else f"won-{period}:"


@lru_cache(maxsize=64)
def _start(period: CapPeriod, day: str) -> int:
    """With no day, it is whichever period the state has."""
    return period.first_day(date.fromisoformat(day)).toordinal() if day else 0

"""A run of draws against shared stock, decided so that every attempt at it agrees on what was taken.

A run may be attempted twice at once, by a caller that stalled and by the completer, and the blacklist
may change in between. So a run that *would* meet stock goes on record even if its user is
blacklisted, and the first record of a run settles the blacklist for all of it. A budget is met as stock is.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from windfall.strategy.domain.decide import decide, remember
from windfall.strategy.domain.draws import Draw, Picker, Result, RuleState
from windfall.strategy.domain.versions import Version

StockLeft = Callable[[str], int | None]
"""How many of an award can be won now. None if the limit has been lifted since the version was made."""


CanPay = Callable[[str, int], bool]
"""Whether the budget has this much of a unit."""


class Run(NamedTuple):
    """Consecutive draws by one user on one day."""

    version: Version
    first: Draw
    draw_ids: Sequence[str]
    budgeted: bool = False

    def listed(self, blacklisted: bool) -> "Run":
        return self._replace(first=self.first._replace(blacklisted=blacklisted))


class Decided(NamedTuple):
    results: list[Result]
    state: RuleState
    to_record: dict[str, Result]
    """By draw id: the results that must go on record, and are not there yet."""


def decide_without_stock(run: Run) -> Decided | None:
    """The run's results, or None if stock has a say in any of them, whether or not the user is listed."""
    if run.budgeted and (bar := run.version.plan.blacklist_prize) and bar.award_id in run.version.payouts:
        return None
    decided = _play(run.listed(False) if run.first.blacklisted else run, {}, _plenty, _rich)
    if decided.to_record:
        return None
    return _play(run, {}, _plenty, _rich) if run.first.blacklisted else decided


def _plenty(award_id: str) -> None:
    return None


def _rich(unit: str, amount: int) -> bool:
    return True


def decide_with_stock(
    run: Run, recorded: Mapping[str, Result], stock_left: StockLeft, can_pay: CanPay = _rich
) -> Decided:
    """The run's results, keeping to those on record. The caller takes and pays what `to_record` wins."""
    if earlier := next((recorded[draw_id] for draw_id in run.draw_ids if draw_id in recorded), None):
        return _play(run.listed(earlier.picker is Picker.BLACKLIST), recorded, stock_left, can_pay)
    decided = _play(run, recorded, stock_left, can_pay)
    if not decided.to_record and decide_without_stock(run) is None:
        return decided._replace(to_record=dict(zip(run.draw_ids, decided.results, strict=True)))
    return decided


def _play(run: Run, recorded: Mapping[str, Result], stock_left: StockLeft, can_pay: CanPay) -> Decided:
    activity_id, user_id, number, earlier_today, state, blacklisted = run.first
    payouts = run.version.payouts
    results: list[Result] = []
    to_record: dict[str, Result] = {}
    asked: list[str] = []

    def in_stock(award_id: str) -> bool:
        asked.append(award_id)
        left = stock_left(award_id)
        return left is None or left > sum(r.stock_taken for r in to_record.values() if r.award_id == award_id)

    def affords(award_id: str, amount: int) -> bool:
        asked.append(award_id)
        unit = payouts[award_id].unit
        owed = sum(r.amount for r in to_record.values() if r.amount and payouts[r.award_id].unit == unit)
        return can_pay(unit, owed + amount)

    for step, draw_id in enumerate(run.draw_ids):
        if (result := recorded.get(draw_id)) is None:
            draw = Draw(activity_id, user_id, number + step, earlier_today + step, state, blacklisted)
            result = decide(run.version, draw, in_stock, affords if run.budgeted else None)
            if asked:
                to_record[draw_id] = result
                asked.clear()
        results.append(result)
        state = remember(run.version.plan, state, result.picker, result.award_id)
    return Decided(results, state, to_record)

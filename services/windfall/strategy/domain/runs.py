"""A run of draws against shared stock, decided so that every attempt at it agrees on what was taken.

A run may be attempted twice at once, by a caller that stalled and by the completer, and the blacklist
may change in between. So a draw that *would* meet stock goes on record even if its user is
blacklisted, and the first record of a run settles the blacklist for all of it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from windfall.strategy.domain.decide import decide
from windfall.strategy.domain.draws import Draw, InStock, Picker, Result, RuleState
from windfall.strategy.domain.versions import Version

StockLeft = Callable[[str], int | None]
"""By award id. None if the limit has been lifted since the version was made."""


class Run(NamedTuple):
    """Consecutive draws by one user on one day."""

    version: Version
    first: Draw
    draw_ids: Sequence[str]

    def draws(self) -> Iterator[tuple[str, Draw]]:
        activity_id, user_id, number, earlier_today, state, blacklisted = self.first
        for step, draw_id in enumerate(self.draw_ids):
            yield draw_id, Draw(activity_id, user_id, number + step, earlier_today + step, state, blacklisted)


class Decided(NamedTuple):
    results: list[Result]
    state: RuleState
    to_record: dict[str, Result]
    """By draw id: the results that met stock, and are not yet on record."""


def decide_without_stock(run: Run) -> Decided | None:
    """The run's results, or None if stock has a say in any of them."""
    results = []
    for _, draw in run.draws():
        result, meets_stock = _attempt(run.version, draw, lambda _: True)
        if meets_stock:
            return None
        results.append(result)
    return Decided(results, run.first.state, {})


def decide_with_stock(run: Run, recorded: Mapping[str, Result], stock_left: StockLeft) -> Decided:
    """The run's results, keeping to those on record. The caller takes the stock that `to_record` wins."""
    if earlier := next((recorded[draw_id] for draw_id in run.draw_ids if draw_id in recorded), None):
        run = run._replace(first=run.first._replace(blacklisted=earlier.picker is Picker.BLACKLIST))
    results: list[Result] = []
    to_record: dict[str, Result] = {}

    def in_stock(award_id: str) -> bool:
        left = stock_left(award_id)
        return left is None or left > sum(r.stock_taken for r in to_record.values() if r.award_id == award_id)

    for draw_id, draw in run.draws():
        result = recorded.get(draw_id)
        if result is None:
            result, meets_stock = _attempt(run.version, draw, in_stock)
            if meets_stock:
                to_record[draw_id] = result
        results.append(result)
    return Decided(results, run.first.state, to_record)


def _attempt(version: Version, draw: Draw, in_stock: InStock) -> tuple[Result, bool]:
    """The draw's result, and whether it would meet stock if its user were not blacklisted."""
    asked = []

    def watched(award_id: str) -> bool:
        asked.append(award_id)
        return in_stock(award_id)

    if draw.blacklisted:
        decide(version, draw._replace(blacklisted=False), watched)
    return decide(version, draw, watched), bool(asked)

"""A crowd drawing by the strategy service's own rules, with stock kept in memory.

Each user's draws are spread evenly over the days. Within a day, users take turns, at a steady pace.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from windfall.cli.simulate.setting import Setting
from windfall.strategy.domain.decide import decide, remember
from windfall.strategy.domain.draws import NO_STATE, Draw, Result
from windfall.values import Micros

SNAPSHOTS = 200


class Crowd(NamedTuple):
    users: int
    draws: int  # each, in all
    days: int


class Snapshot(NamedTuple):
    draws: int
    taken: Counter[str]
    paid: Counter[str]
    won: Counter[str]


@dataclass
class Played:
    draws: int = 0
    won: Counter[str] = field(default_factory=Counter)  # by prize, as is paid
    paid: Counter[str] = field(default_factory=Counter)
    taken: Counter[str] = field(default_factory=Counter)  # by award, as is ran_out
    ran_out: dict[str, tuple[int, Micros]] = field(default_factory=dict)
    over_budget: dict[str, int] = field(default_factory=dict)  # by unit: the first draw that it can't pay
    snapshots: list[Snapshot] = field(default_factory=list)

    def add(self, result: Result) -> None:
        self.draws += 1
        self.won[result.prize_id] += 1
        self.paid[result.prize_id] += result.amount
        self.taken[result.award_id] += result.stock_taken

    def snapshot(self) -> None:
        self.snapshots.append(Snapshot(self.draws, self.taken.copy(), self.paid.copy(), self.won.copy()))


def play(setting: Setting, crowd: Crowd, on_progress: Callable[[int], object]) -> Played:
    version, supplies, played = setting.version, setting.supplies, Played()
    states, made = [NO_STATE] * crowd.users, [0] * crowd.users
    budgets = dict(setting.budgets)
    stride = max(crowd.users * crowd.draws // SNAPSHOTS, 1)

    def in_stock(award_id: str) -> bool:
        return supplies[award_id].available(played.taken[award_id], now) > 0

    def affords(award_id: str, amount: int) -> bool:
        unit = version.payouts[award_id].unit
        if not (enough := amount <= budgets.get(unit, amount)):
            played.over_budget.setdefault(unit, played.draws + 1)
        return enough

    for user, earlier_today, now in islice(_turns(setting, crowd), setting.activity.draw_cap):
        if played.draws % stride == 0:
            played.snapshot()
            on_progress(played.draws)
        made[user] += 1
        draw = Draw(setting.activity.id, str(user), made[user], earlier_today, states[user])
        result = decide(version, draw, in_stock, affords if budgets else None)
        if result.amount and (unit := version.payouts[result.award_id].unit) in budgets:
            budgets[unit] -= result.amount
        states[user] = remember(version.plan, draw.state, result.picker, result.award_id)
        played.add(result)
        if result.stock_taken and played.taken[result.award_id] == supplies[result.award_id].total:
            played.ran_out[result.award_id] = played.draws, now
    played.snapshot()
    return played


def _turns(setting: Setting, crowd: Crowd) -> Iterator[tuple[int, int, Micros]]:
    """Who draws, how often they have drawn that day, and when."""
    limit = setting.activity.daily_limit or crowd.draws
    for day in range(crowd.days):
        # Users are out of step with each other, so that every day gets its share of a few draws.
        today = [
            min(
                (crowd.draws * (day + 1) + lead) // crowd.days - (crowd.draws * day + lead) // crowd.days,
                limit,
            )
            for lead in (user % crowd.days for user in range(crowd.users))
        ]
        begins, total = setting.start_of(day), sum(today)
        span = setting.start_of(day + 1) - begins
        turns = ((user, n) for n in range(max(today)) for user, draws in enumerate(today) if draws > n)
        for place, (user, earlier_today) in enumerate(turns):
            yield user, earlier_today, begins + span * place // total

"""Running simulated users' draws through the strategy service's own rules, with stock kept in memory.

Each user's draws are spread evenly over the days. Within a day, users take turns, at a steady pace.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from windfall.cli.simulate.spec import SimulationSpec
from windfall.raffle.domain.decide import decide, next_state
from windfall.raffle.domain.draws import NO_STATE, Decision, Draw
from windfall.values import Micros, to_datetime

SNAPSHOTS = 200


class Workload(NamedTuple):
    users: int
    draws: int  # by each user, over all the days
    days: int


class Snapshot(NamedTuple):
    draws: int
    taken: Counter[str]
    paid: Counter[str]
    won: Counter[str]


@dataclass
class SimulationResult:
    draws: int = 0
    won: Counter[str] = field(default_factory=Counter)  # by prize, as is paid
    paid: Counter[str] = field(default_factory=Counter)
    taken: Counter[str] = field(default_factory=Counter)  # by award, as is ran_out
    ran_out: dict[str, tuple[int, Micros]] = field(default_factory=dict)
    over_budget: dict[str, int] = field(default_factory=dict)  # by unit: the first draw it couldn't pay
    snapshots: list[Snapshot] = field(default_factory=list)

    def add(self, decision: Decision) -> None:
        self.draws += 1
        self.won[decision.prize_id] += 1
        self.paid[decision.prize_id] += decision.amount

    def snapshot(self) -> None:
        self.snapshots.append(Snapshot(self.draws, self.taken.copy(), self.paid.copy(), self.won.copy()))


def run_simulation(
    spec: SimulationSpec, workload: Workload, on_progress: Callable[[int], object]
) -> SimulationResult:
    version, supplies, result = spec.version, spec.supplies, SimulationResult()
    states, draws_made = [NO_STATE] * workload.users, [0] * workload.users
    budgets = dict(spec.budgets)
    snapshot_interval = max(workload.users * workload.draws // SNAPSHOTS, 1)

    def in_stock(award_id: str) -> bool:
        return supplies[award_id].available(result.taken[award_id], now) > 0

    def within_budget(award_id: str, amount: int) -> bool:
        unit = version.payouts[award_id].unit
        if not (enough := amount <= budgets.get(unit, amount)):
            result.over_budget.setdefault(unit, result.draws + 1)
        return enough

    for user, earlier_draws_today, day, now in islice(
        _schedule_draws(spec, workload), spec.activity.draw_cap
    ):
        if result.draws % snapshot_interval == 0:
            result.snapshot()
            on_progress(result.draws)
        draws_made[user] += 1
        draw = Draw(spec.activity.id, str(user), draws_made[user], earlier_draws_today, states[user], day=day)
        decision = decide(version, draw, in_stock, within_budget if budgets else None)
        if decision.amount and (unit := version.payouts[decision.award_id].unit) in budgets:
            budgets[unit] -= decision.amount
        states[user] = next_state(version.plan, draw.state, decision.picker, decision.award_id, day)
        result.add(decision)
        for award_id in spec.sharing_stock_with(decision.award_id) if decision.stock_taken else ():
            result.taken[award_id] += 1
            if result.taken[award_id] == supplies[award_id].total:
                result.ran_out[award_id] = result.draws, now
    result.snapshot()
    return result


def _schedule_draws(spec: SimulationSpec, workload: Workload) -> Iterator[tuple[int, int, str, Micros]]:
    """For each draw in order: the user, their earlier draws that day, the date and the time."""
    limit = spec.activity.daily_limit or workload.draws
    for day in range(workload.days):
        # Users are out of step with each other, so that every day gets its share of a few draws.
        today = [
            min(
                (workload.draws * (day + 1) + offset) // workload.days
                - (workload.draws * day + offset) // workload.days,
                limit,
            )
            for offset in (user % workload.days for user in range(workload.users))
        ]
        begins, total = spec.start_of(day), sum(today)
        span, date = spec.start_of(day + 1) - begins, to_datetime(begins, spec.zone).date().isoformat()
        turns = ((user, n) for n in range(max(today)) for user, draws in enumerate(today) if draws > n)
        for position, (user, earlier_draws_today) in enumerate(turns):
            yield user, earlier_draws_today, date, begins + span * position // total

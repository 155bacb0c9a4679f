"""Measures grabs and draws on two deployments that differ only in how many users are frozen."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count

from bench import workloads
from bench.rounds import Figures, Measurement, figure, interleave, ratio, with_target
from bench.testbed import Load, Testbed
from localstack import Stack
from windfall.activity import tables as activity
from windfall.errors import UserFrozen
from windfall.redpacket import tables as redpacket
from windfall.store import Database, Table, Tx
from windfall.store.freezes import FreezeState

FROZEN_USERS = 1_000_000
ROWS_PER_COMMIT = 10_000
STRIDE = 618_033  # coprime to a million, so the players spread evenly, and consecutive ones fall far apart
# By name: a load, and its operations in one round. They take about as long as each other.
LOADS: dict[str, tuple[Callable[[Testbed, int], Load], int]] = {
    "grab": (workloads.grabs, 8000),
    "batch_grab": (lambda testbed, size: workloads.in_batches(workloads.grabs(testbed, size)), 30_000),
    "draw": (workloads.draws, 4500),
}


class ScatteredTestbed(Testbed):
    """Each player's id sorts beside a different frozen user's, so the lookups touch the whole index."""

    def __init__(self, stack: Stack, name: str, frozen_users: int) -> None:
        super().__init__(stack, name)
        self._frozen_users, self._numbers = frozen_users, count()

    def new_id(self, name: str = "user") -> str:
        number = next(self._numbers)
        return f"{name}-{number * STRIDE % self._frozen_users}-{number}"


def frozen(stack: Stack, users: int = FROZEN_USERS, scale: float = 1) -> Figures:
    """`scale` shrinks the loads, for a test."""
    with ScatteredTestbed(stack, "thawed", users) as none, ScatteredTestbed(stack, "frozen", users) as many:
        _freeze(many, users)
        _check_refusals(many, _frozen_id(users - 1))

        def run(testbed: Testbed, name: str, share: float = 1, **pace: bool) -> Measurement:
            make_load, size = LOADS[name]
            return testbed.run(make_load(testbed, int(size * scale * share)), **pace)

        def run_both(name: str) -> tuple[Measurement, Measurement]:
            """Each goes first once, so that neither gains from its place in the round."""
            a, b, c, d = (run(testbed, name, share=0.5) for testbed in (none, many, many, none))
            return combine(a, d), combine(b, c)

        for testbed in (none, many):  # to warm up
            for name in LOADS:
                run(testbed, name, share=0.25, may_fail=True)
        results = interleave(**{name: partial(run_both, name) for name in LOADS})
        none.audit()  # the other would fail it, as no request explains its freezes
    report: Figures = {}
    for name, pairs in results.items():
        without, among = zip(*pairs, strict=True)
        report[f"{name}s with {users:,} frozen, over none"] = with_target(
            ratio(among, without), at_least=0.95
        )
        report[f"{name}s a second with none frozen"] = figure(without)
    return report


def combine(*runs: Measurement) -> Measurement:
    seconds = sum(each["operations"] / each["per_second"] for each in runs)
    return {"per_second": sum(each["operations"] for each in runs) / seconds}


def _frozen_id(number: int) -> str:
    return f"user-{number}"


def _freeze(testbed: Testbed, users: int) -> None:
    """Writes only the two copies of the list that a draw and a grab read. FreezeUsers would write five."""
    states = [FreezeState(id, changes=1) for id in sorted(map(_frozen_id, range(users)))]
    by_database: dict[Database, list[FreezeState]] = defaultdict(list)
    for state in states:
        by_database[testbed.stores["activity"].of(state.id)].append(state)
    for database, its_states in by_database.items():
        _insert(database, activity.frozen_users.table, its_states)
    for database in testbed.stores["redpacket"].shards:
        _insert(database, redpacket.frozen_users.table, states)


def _insert(database: Database, table: Table[FreezeState], states: list[FreezeState]) -> None:
    def add_rows(tx: Tx, rows: list[FreezeState]) -> list[FreezeState]:
        return [tx.add(table, row) for row in rows]

    for start in range(0, len(states), ROWS_PER_COMMIT):
        database.write_blocking(add_rows, states[start : start + ROWS_PER_COMMIT])


def _check_refusals(testbed: Testbed, user_id: str) -> None:
    """If the services didn't read these rows, the ratios would mean nothing."""
    [grab], client = workloads.grabs(testbed, 1, shares=10).requests, testbed.client
    for call in (
        partial(client.redpacket.grab, packet_id=grab.packet_id),
        partial(client.activity.draw, activity_id=workloads.create_raffle(testbed)),
    ):
        try:
            call(user_id=user_id)
        except UserFrozen:
            continue
        raise AssertionError(f"{user_id} was served while frozen")

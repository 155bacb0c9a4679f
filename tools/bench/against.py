"""`make bench AGAINST=COMMIT`: this code's figures over those of a commit that runs beside it.

Both deployments stay up, and take turns. Freezing the one that waits would cost it its Kafka sessions. Its
polling slows the other's run a little, which counts against the code that polls less.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from bench import storage, workloads
from bench.rounds import (
    Figures,
    Measurement,
    figure,
    interleave,
    median_cpu_micros,
    ratio,
    summarize,
    with_target,
)
from bench.speed import warm_up
from bench.testbed import EmbeddedTestbed, Load, Testbed
from localstack import Stack
from localstack.installations import CHECKOUT, Installation, install
from localstack.processes import in_parallel

RUN_SECONDS, REST_SECONDS, IDLE_SECONDS = 10, 10, 10
OURS = "this code"

Pair: TypeAlias = Mapping[str, Testbed]  # this code's testbed, and then the commit's
Results: TypeAlias = dict[str, list[Measurement]]  # by the same names
Targets: TypeAlias = Mapping[str, Mapping[str, Any]]  # by a measurement's key, the bounds of its ratio


def _served(stack: Stack, name: str, installation: Installation) -> Testbed:
    return Testbed(stack, f"served_{name}", installation=installation)


def _unsplit(stack: Stack, name: str, installation: Installation) -> Testbed:
    return Testbed(stack, f"unsplit_{name}", installation=installation, **storage.UNSPLIT)


def _embedded(stack: Stack, name: str, installation: Installation) -> Testbed:
    return EmbeddedTestbed(stack, f"embedded_{name}", installation=installation)


class Row(NamedTuple):
    measure: Callable[[Pair], Results]
    targets: Targets
    start: Callable[[Stack, str, Installation], Testbed] = _served


def _in_turns(measure: Callable[[Testbed], Measurement]) -> Callable[[Pair], Results]:
    return lambda pair: interleave(**{name: partial(measure, testbed) for name, testbed in pair.items()})


def _timed(make_load: Callable[[Testbed], Load], seconds: float = RUN_SECONDS) -> Callable[[Pair], Results]:
    """Runs of equal length, so that the wait for the last events weighs the same in both."""
    return _in_turns(lambda testbed: testbed.run(make_load(testbed), seconds=seconds))


def _idle(pair: Pair) -> Results:
    """Each deployment has its own processes and schemas, so both can be watched at once."""
    time.sleep(REST_SECONDS)
    with ThreadPoolExecutor(len(pair)) as threads:
        rounds = interleave(idle=lambda: list(threads.map(lambda t: t.idle(IDLE_SECONDS), pair.values())))
    return dict(zip(pair, map(list, zip(*rounds["idle"], strict=True)), strict=True))


def _bytes_for_a_draw(testbed: Testbed) -> Measurement:
    by_service = storage.bytes_for_each(
        testbed, workloads.in_batches(workloads.draws(testbed, storage.OPERATIONS))
    )
    return {"bytes": sum(by_service.values()), "bytes_by_service": by_service}


ROWS = {
    # This comes first, because the summaries of a load are written minutes after it.
    "idle": Row(_idle, {"cpu_percent": {"at_most": 0.25}, "statements_per_second": {"at_most": 0.25}}),
    "draws": Row(_timed(lambda t: workloads.draws(t, 15_000)), {"per_second": {"at_least": 2}}),
    "draws_32": Row(
        _timed(lambda t: workloads.draws(t, 10_000)._replace(callers=32), 3), {"median_ms": {"at_most": 0.4}}
    ),
    "lone_draw": Row(
        _timed(lambda t: workloads.draws(t, 2000)._replace(callers=1), 2), {"median_ms": {"at_most": 0.6}}
    ),
    "batch_draw": Row(
        _timed(lambda t: workloads.in_batches(workloads.draws(t, 30_000))), {"per_second": {"at_least": 2}}
    ),
    "one_user": Row(_timed(lambda t: workloads.one_user_batches(t, 300)), {"per_second": {"at_least": 10}}),
    "grabs": Row(_timed(lambda t: workloads.grabs(t, 20_000)), {"per_second": {"at_least": 1.3}}),
    "batch_grab": Row(
        _timed(lambda t: workloads.in_batches(workloads.grabs(t, 80_000))), {"per_second": {"at_least": 1.5}}
    ),
    # Of credit that never expires, which must not pay for the credit that does.
    "grants": Row(_timed(lambda t: workloads.grants(t, 20_000)), {"per_second": {"at_least": 0.95}}),
    "spends": Row(_timed(lambda t: workloads.spends(t, 8000)), {"per_second": {"at_least": 0.95}}),
    "bytes": Row(_in_turns(_bytes_for_a_draw), {"bytes": {"at_most": 0.6}}, _unsplit),
    "embedded": Row(
        _timed(lambda t: workloads.draws(t, 15_000)), {"per_second": {"at_least": 1.5}}, _embedded
    ),
}


def compare(stack: Stack, commit: str, names: Collection[str]) -> Iterator[tuple[str, Figures]]:
    """Yields each row's figures as soon as it has them. Rows that can share a pair of testbeds do."""
    sides = {OURS: ("ours", CHECKOUT), commit: ("theirs", install(commit))}
    rows = {name: row for name, row in ROWS.items() if name in names}
    for start in dict.fromkeys(row.start for row in rows.values()):
        with ExitStack() as testbeds:
            pair = {side: testbeds.enter_context(start(stack, *each)) for side, each in sides.items()}
            for testbed in pair.values():
                warm_up(testbed)
            for name, row in rows.items():
                if row.start is start:
                    yield (
                        f"{name} against {commit}",
                        _report(row.targets, row.measure(pair)) | _report_memory(pair),
                    )
            in_parallel(Testbed.audit, pair.values())


def _report(targets: Targets, results: Results) -> Figures:
    (_, ours), (commit, theirs) = results.items()
    report = {}
    for key, bounds in targets.items():
        title = key.replace("_", " ")
        report[f"{title}, {OURS} over {commit}"] = with_target(ratio(ours, theirs, key), **bounds)
        report |= {f"{title}, {side}": figure(runs, key) for side, runs in results.items()}
    if ours[0].get("statements"):  # SQLite's are not counted
        report |= {f"statements for each, {s}": figure(runs, "statements") for s, runs in results.items()}
    if "cpu_micros" in ours[0]:
        report |= {f"CPU µs for each, {side}": median_cpu_micros(runs) for side, runs in results.items()}
    if "bytes_by_service" in ours[0]:
        report |= {
            f"in the last round, {side}": runs[-1]["bytes_by_service"] for side, runs in results.items()
        }
    return report


def _report_memory(pair: Pair) -> Figures:
    peaks = {side: summarize([max(testbed.memory_mb().values())]) for side, testbed in pair.items()}
    peaks[OURS] = with_target(peaks[OURS], at_most=250)
    return {f"peak MB of a process so far, {side}": peak for side, peak in peaks.items()}

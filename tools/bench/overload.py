"""Measures the suite's top rate, and then offers ten times that load in an open loop."""

from collections.abc import Callable
from functools import partial

from bench import workloads
from bench.rounds import Figures, Measurement, figure, interleave, ratio, summarize, with_target
from bench.speed import warm_up
from bench.testbed import Load, Testbed
from localstack import Stack

OVERLOAD_FACTOR, SECONDS = 10, 5


def overload(stack: Stack) -> Figures:
    report: Figures = {}
    with Testbed(stack, "overloaded") as testbed:
        warm_up(testbed)
        for name, make_load, size in (
            ("grabs", partial(workloads.rain, testbed), 5000),
            ("draws", partial(workloads.draws, testbed), 2500),
            (
                "grabs in batches",
                lambda size: workloads.in_batches(workloads.rain(testbed, size, shares=400_000)),
                20_000,
            ),
        ):
            runs = interleave(both=partial(run_usual_then_overloaded, testbed, make_load, size))["both"]
            report |= {
                f"{name}: work done over the usual": with_target(
                    ratio(runs, runs, below_key="usual"), at_least=0.7
                ),
                f"{name}: median ms to be refused": figure(runs, "failure_median_ms"),
                f"{name}: MB of the largest process": figure(runs, "mb"),
                f"{name}: last round's MB over the first's": with_target(
                    summarize([runs[-1]["mb"] / runs[0]["mb"]]), at_most=1.15
                ),
            }
        testbed.audit()
    return report


def run_usual_then_overloaded(testbed: Testbed, make_load: Callable[[int], Load], size: int) -> Measurement:
    usual = testbed.run(usual_load := make_load(size))["per_second"]
    calls_per_second = OVERLOAD_FACTOR * usual * len(usual_load.requests) / size
    overloaded = testbed.run(
        make_load(int(OVERLOAD_FACTOR * SECONDS * usual)), rate=calls_per_second, may_fail=True
    )
    return overloaded | {"usual": usual, "mb": max(testbed.memory_mb("VmRSS").values())}

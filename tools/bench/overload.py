"""Ten times the load that the suite can serve, in an open loop, just after a run at its top rate."""

from functools import partial

from bench import workloads as w
from bench.rig import Rig
from bench.rounds import figure, interleave, ratio, spread, target
from bench.speed import warm

TIMES, SECONDS = 10, 5


def overload(stack):
    report = {}
    with Rig(stack, "swamped") as rig:
        warm(rig)
        for name, load, size in (
            ("grabs", partial(w.rain, rig), 5000),
            ("draws", partial(w.draws, rig), 2500),
            ("grabs in batches", lambda size: w.in_batches(w.rain(rig, size, shares=400_000)), 20_000),
        ):
            runs = interleave(both=partial(calm_and_swamped, rig, load, size))["both"]
            report |= {
                f"{name}: work done over the usual": target(ratio(runs, runs, below_key="usual"), least=0.7),
                f"{name}: median ms to be refused": figure(runs, "failure_median_ms"),
                f"{name}: MB of the largest process": figure(runs, "mb"),
                f"{name}: last round's MB over the first's": target(
                    spread([runs[-1]["mb"] / runs[0]["mb"]]), most=1.15
                ),
            }
        rig.audit()
    return report


def calm_and_swamped(rig, load, size):
    usual = rig.run(calm := load(size))["per_second"]
    calls_a_second = TIMES * usual * len(calm.requests) / size
    swamped = rig.run(load(int(TIMES * SECONDS * usual)), rate=calls_a_second, may_fail=True)
    return swamped | {"usual": usual, "mb": max(rig.memory_mb("VmRSS").values())}

"""Measures Redeem beside Exchange, and its refusals beside the empty handler."""

from bench import workloads
from bench.rounds import Figures, Measurement, figure, interleave, ratio, with_target
from bench.speed import report_costs
from bench.testbed import Testbed, measure, start_baseline
from localstack import Stack

PURCHASES, REFUSALS = 1200, 8000  # in one round


def shop(stack: Stack, scale: float = 1) -> Figures:
    """`scale` shrinks the loads, for a test."""
    empty, purchases, refusals = start_baseline(stack, "empty"), int(PURCHASES * scale), int(REFUSALS * scale)
    with Testbed(stack, "shop") as testbed:

        def run_empty(size: int) -> Measurement:
            load = workloads.late_grabs(testbed, size)._replace(count_operations=lambda _: 1)
            testbed.wait_for_events()
            return measure(load, empty, token=testbed.token)

        for make_load in (workloads.exchanges, workloads.redemptions):  # to warm up
            testbed.run(make_load(testbed, purchases // 4), may_fail=True)
        run_empty(refusals // 4)
        results = interleave(
            exchange=lambda: testbed.run(workloads.exchanges(testbed, purchases)),
            redeem=lambda: testbed.run(workloads.redemptions(testbed, purchases)),
            late_redeem=lambda: testbed.run(workloads.late_redemptions(testbed, refusals)),
            empty=lambda: run_empty(refusals),
        )
        testbed.audit()
    stack.stop("baseline-empty")
    empty_runs = results.pop("empty")
    return {
        "redeem over exchange": with_target(ratio(results["redeem"], results["exchange"]), at_least=0.8),
        "late_redeem over empty": with_target(ratio(results["late_redeem"], empty_runs), at_least=0.5),
        "empty: a second": figure(empty_runs),
    } | report_costs(results)

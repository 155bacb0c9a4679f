"""Draws in JSON through `windfall gateway`, beside the same draws by gRPC."""

from bench import workloads
from bench.rounds import Figures, figure, interleave, median_cpu_micros, ratio, with_target
from bench.testbed import Testbed
from localstack import Stack

DRAWS, WARM_UP_DRAWS = 4500, 1000


def http(stack: Stack, scale: float = 1) -> Figures:
    with Testbed(stack, "http", gateway=True) as testbed:
        warm_up = workloads.draws(testbed, int(WARM_UP_DRAWS * scale))
        testbed.run(warm_up._replace(over_http=True), may_fail=True)
        size = int(DRAWS * scale)
        results = interleave(
            grpc_draw=lambda: testbed.run(workloads.draws(testbed, size)),
            http_draw=lambda: testbed.run(workloads.draws(testbed, size)._replace(over_http=True)),
        )
        testbed.audit()
    return {
        **{f"{name} a second": figure(runs) for name, runs in results.items()},
        "draws over HTTP, over by gRPC": with_target(
            ratio(results["http_draw"], results["grpc_draw"]), at_least=0.7
        ),
        **{f"CPU µs per {name}": median_cpu_micros(runs) for name, runs in results.items()},
    }

"""Interleaved rounds, and their medians."""

import sys
from statistics import median

ROUNDS = 3


def interleave(**runs):
    """Each run's results, one for each round."""
    results = {name: [] for name in runs}
    for number in range(1, ROUNDS + 1):
        for name, run in runs.items():
            results[name].append(run())
            print(f"  round {number}: {name}", file=sys.stderr)
    return results


def spread(values):
    return {"median": round(median(values), 3), "least": round(min(values), 3), "most": round(max(values), 3)}


def figure(results, key="per_second"):
    return spread([result[key] for result in results])


def ratio(above, below, key="per_second", below_key=None):
    """Round by round, so that a slow minute of the machine's cancels out."""
    return spread([a[key] / b[below_key or key] for a, b in zip(above, below, strict=True)])


def target(measured, *, least=float("-inf"), most=float("inf")):
    wanted = (
        f">= {least}"
        if most == float("inf")
        else f"<= {most}"
        if least == float("-inf")
        else f"{least} to {most}"
    )
    return measured | {"target": wanted, "met": least <= measured["median"] <= most}


def cpu(results):
    return {
        name: round(median(r["cpu_micros"].get(name, 0) for r in results))
        for name in results[0]["cpu_micros"]
    }

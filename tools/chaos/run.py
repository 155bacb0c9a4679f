"""One fault run: start the workload, inject faults, let the events drain, audit, and report."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from random import Random
from typing import Any

from chaos.campaign import open_campaign
from chaos.comparison import compare, has_work_to_come
from chaos.crowd import PER_BATCH
from chaos.faults import Fault, failovers, upgrades
from chaos.history import History
from chaos.injector import FaultInjector
from chaos.proxy import proxied
from chaos.totals import find_wrong_totals
from chaos.workload import Workload
from driver.concurrency import eventually
from driver.descriptors import METHODS
from driver.settings import settings_from
from localstack import Stack
from localstack.failover import ReplicatedMySql
from localstack.installations import CHECKOUT, Installation
from windfall.cli import services
from windfall.client import Client
from windfall.rpc.access import roles_of
from windfall.runtime.auditor import Auditor, AuditReport

CALLERS = 24
MAX_RETURN_SECONDS = 15
# In production the servers have cores of their own. Here a restarting one would queue behind 14 services.
NICENESS = 8
MAX_RUN_SECONDS = 3600
MAX_CAMPAIGN_OPERATIONS = 50_000  # the crowd makes most of any more, and uses no stock or budget
WRITING_RPCS = {
    name
    for name, method in METHODS.items()
    if method.GetOptions().idempotency_level != method.GetOptions().NO_SIDE_EFFECTS
    and roles_of(method) != {"internal"}
}
# These need not succeed. The run has no dead letter for the first two to act on, and the other two succeed
# only by winning a race or by chance.
MAY_BE_REFUSED = {"admin.ReplayDeadLetter", "admin.DiscardDeadLetter"}
MAY_BE_REFUSED |= {"award.CompensateWin", "activity.PauseActivity"}


def run(
    stack: Stack,
    name: str,
    *,
    seed: int,
    operations: int,
    faults: Sequence[Fault],
    replicas: int = 2,
    env: Mapping[str, str] | None = None,
    installation: Installation = CHECKOUT,
) -> dict[str, Any]:
    """Returns the report. The run has passed if the report's "failures" is empty."""
    history, started = History(), time.monotonic()
    with_old_release = [kind for kind in faults if kind in upgrades.WITH_OLD_RELEASE]
    assert with_old_release == list(faults[: len(with_old_release)]), "release 0.1.0 must go first"
    history.is_upgraded = not with_old_release
    fails_over = any(kind in failovers.ALL for kind in faults)
    with (
        ReplicatedMySql(stack, f"mysql-{name}") if fails_over else nullcontext() as mysql,
        proxied(stack, name, mysql.port if mysql else None) as proxy,
    ):
        run_env = {
            "WINDFALL_NAMESPACE": name,
            **proxy.env,
            "WINDFALL_KAFKA_PARTITIONS": "4",
        }
        with (
            stack.serve(
                replicas, {**run_env, **(env or {})}, niceness=NICENESS, installation=installation
            ) as deployment,
            Client(deployment.target) as client,
        ):
            definitions = open_campaign(client, min(operations, MAX_CAMPAIGN_OPERATIONS))
            injector = FaultInjector(stack, deployment, proxy, history, Random(seed), mysql)
            workload = Workload(deployment.target, definitions, history, seed, CALLERS)
            with ThreadPoolExecutor(1) as thread:
                running = thread.submit(asyncio.run, workload.run())
                try:
                    for number, kind in enumerate(faults, 1):
                        # The faults are spread over the operations, so each begins with a crowd on its way.
                        eventually(
                            lambda: workload.goal - history.answered < PER_BATCH or running.done(), 600
                        )
                        workload.goal = operations * number // len(faults)
                        injector.inject(kind)
                        history.is_upgraded = number >= len(with_old_release)
                        progress = f"{history.answered:,} operations in {time.monotonic() - started:.0f} s"
                        print(f"  {number} {injector.injected[-1]}: {progress}", file=sys.stderr)
                        assert not running.done() and time.monotonic() - started < MAX_RUN_SECONDS
                    workload.goal = operations
                    eventually(lambda: workload.has_done(operations) or running.done(), MAX_RUN_SECONDS)
                finally:
                    workload.stop()
                    running.result()
            with closing(Auditor(settings_from(deployment.env), services.load())) as auditor:
                audit, findings, wrong_totals = examine(history, auditor, deployment.target)
            logs = "".join(
                stack.log(each).read_text() for names in deployment.names.values() for each in names
            )
    failures = [f"{kind}: {examples[:3]}" for kind, examples in findings.items() if examples]
    failures += [f"audit: {each}" for each in (*audit.breaches, *audit.in_flight, *audit.stuck)][:5]
    failures += [f"never answered: {rpc}" for rpc in sorted(WRITING_RPCS - set(history.calls))]
    failures += [
        f"never succeeded: {rpc}" for rpc in sorted(WRITING_RPCS - MAY_BE_REFUSED - set(+history.successes))
    ]
    failures += [f"the index is wrong about {name}" for name in wrong_totals]
    failures += injector.failures + history.internal_errors[:5]
    if (
        history.succeeded - history.answered_to_crowd < history.answered_without_crowd / 2
        or min(history.count_wins()) < history.answered / 20
    ):
        failures.append("too little succeeded to mean anything")
    if not history.freezes.refusals:
        failures.append("no call met a freeze")
    if not history.stars_by_time.total():
        failures.append("no credit expired")
    failures += [
        f"service returned {seconds} s after {dependency} did"
        for dependency, seconds in injector.slowest_return_seconds.items()
        if seconds > MAX_RETURN_SECONDS
    ]
    return {
        "seed": seed,
        "minutes": round((time.monotonic() - started) / 60, 1),
        "operations": history.answered,
        "operations_of_the_crowd": history.answered_to_crowd,
        "succeeded": history.succeeded,
        "grabs_and_draws_won": history.count_wins(),
        "refused_as_frozen": history.freezes.refusals,
        "wins_voided": len(history.voids),
        "redemptions_made_and_cancelled": (len(history.redemptions), len(history.cancelled_orders)),
        "credit_expired": history.stars_by_time.total(),
        "operator_writes_checked": len(history.log_entries),
        "retries": dict(history.retries),
        "faults": dict(Counter(injector.injected)),
        "commit_replies_lost": logs.count("lost the reply to a COMMIT"),
        "slowest_return_seconds": injector.slowest_return_seconds,
        "facts_audited": sum(audit.checked.values()),
        **{kind: len(examples) for kind, examples in findings.items()},
        "totals_that_disagree": len(wrong_totals),
        "tracebacks": [line for line in logs.splitlines() if "Traceback" in line][:5],
        "failures": failures,
    }


def examine(
    history: History, auditor: Auditor, target: str
) -> tuple[AuditReport, dict[str, list[object]], list[str]]:
    """Once the suite is at rest: its audit, how it differs from the history, and its wrong totals."""
    assert auditor.wait_for_events(900), "the events did not drain"
    with suppress(AssertionError):  # the audit and the comparison name whatever is left
        eventually(lambda: not has_work_to_come(auditor), 60)
    assert auditor.wait_for_events(900), "the workers' events did not drain"
    audit = auditor.audit(60, stuck_seconds=0)
    with Client(target, timeout=120) as reader:
        return audit, compare(history, auditor, reader), find_wrong_totals(reader, auditor, history)

"""Play, break things meanwhile, heal, drain, and judge."""

import asyncio
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

from chaos.campaign import open_campaign
from chaos.havoc import KINDS, Havoc, proxied
from chaos.history import History, compare
from chaos.players import Players
from chaos.totals import disagreements
from driver.concurrency import eventually
from driver.descriptors import METHODS
from driver.settings import settings_from
from windfall.cli import services
from windfall.client import Client
from windfall.rpc.access import roles_of
from windfall.runtime.auditor import Auditor

MOST_RECOVERY_SECONDS = 15
LONGEST_SECONDS = 3600
WRITES = {
    name
    for name, method in METHODS.items()
    if method.GetOptions().idempotency_level != method.GetOptions().NO_SIDE_EFFECTS
    and roles_of(method) != {"internal"}
}
# There is no dead letter and no failed webhook, and the other three have races to win.
MAY_BE_REFUSED = {"admin.ReplayDeadLetter", "admin.DiscardDeadLetter", "award.RetryDelivery"}
MAY_BE_REFUSED |= {"award.ShipWin", "award.CompensateWin", "activity.PauseActivity"}


def run(stack, name, *, seed, operations, faults, kinds=KINDS, callers=24, replicas=2, env=None):
    history, started = History(), time.monotonic()
    with proxied(stack, name) as proxy:
        own = {"WINDFALL_NAMESPACE": name, "WINDFALL_MYSQL_URL": proxy.url, "WINDFALL_KAFKA_PARTITIONS": "4"}
        with stack.serve(replicas, own | (env or {})) as deployment, Client(deployment.target) as client:
            open_campaign(client, operations)
            havoc = Havoc(stack, deployment, proxy, history, Random(seed))
            players = Players(deployment.target, history, seed, callers)
            with ThreadPoolExecutor(1) as thread:
                playing = thread.submit(asyncio.run, players.play())
                try:
                    for number in range(faults):
                        havoc.strike(kinds[number % len(kinds)])
                        print(
                            f"  {number + 1} {havoc.struck[-1]}: {history.answered:,} operations",
                            file=sys.stderr,
                        )
                        assert not playing.done() and time.monotonic() - started < LONGEST_SECONDS
                    eventually(lambda: history.answered >= operations or playing.done(), LONGEST_SECONDS)
                finally:
                    players.stop()
                    playing.result()
            with closing(Auditor(settings_from(stack.env, namespace=name), services.load())) as auditor:
                assert auditor.wait_for_events(900), "the events did not drain"
                audit, found = auditor.audit(60, stuck_seconds=0), compare(history, auditor)
                with Client(deployment.target, timeout=120) as reader:
                    wrong_totals = disagreements(reader, auditor)
            logs = "".join(
                stack.log(each).read_text() for names in deployment.names.values() for each in names
            )
    failures = [f"{kind}: {examples[:3]}" for kind, examples in found.items() if examples]
    failures += [f"audit: {each}" for each in (*audit.breaches, *audit.in_flight, *audit.stuck)][:5]
    failures += [f"never answered: {rpc}" for rpc in sorted(WRITES - set(history.calls))]
    failures += [
        f"never succeeded: {rpc}" for rpc in sorted(WRITES - MAY_BE_REFUSED - set(+history.successes))
    ]
    failures += [f"the index is wrong about {name}" for name in wrong_totals]
    failures += havoc.failures + history.internal_errors[:5]
    if history.succeeded < history.answered / 2 or min(history.won()) < history.answered / 20:
        failures.append("too little succeeded to mean anything")
    failures += [
        f"service returned {seconds} s after {dependency} did"
        for dependency, seconds in havoc.recoveries.items()
        if seconds > MOST_RECOVERY_SECONDS
    ]
    return {
        "seed": seed,
        "minutes": round((time.monotonic() - started) / 60, 1),
        "operations": history.answered,
        "succeeded": history.succeeded,
        "grabs_and_draws_won": history.won(),
        "retries": dict(history.retries),
        "faults": dict(Counter(havoc.struck)),
        "commit_replies_lost": logs.count("lost the reply to a COMMIT"),
        "slowest_return_seconds": havoc.recoveries,
        "facts_audited": sum(audit.checked.values()),
        **{kind: len(examples) for kind, examples in found.items()},
        "totals_that_disagree": len(wrong_totals),
        "tracebacks": [line for line in logs.splitlines() if "Traceback" in line][:5],
        "failures": failures,
    }

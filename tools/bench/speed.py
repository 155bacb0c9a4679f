"""The suite beside its baselines."""

from statistics import median, quantiles

from redis import Redis

from bench import workloads as w
from bench.rig import EmbeddedRig, Rig, baseline, measure
from bench.rounds import cpu, figure, interleave, ratio, spread, target
from driver.concurrency import eventually
from windfall.activity.tables import draw_orders
from windfall.cli.services import NAMES
from windfall.client import Client
from windfall.credit.tables import entries
from windfall.redpacket.tables import grabs
from windfall.values import system_clock


def warm(rig):
    """The first calls open connections, and the JVM compiles."""
    for load in (w.grabs(rig, 2000), w.in_batches(w.draws(rig, 2000))):
        rig.run(load, seconds=1)
    return rig


def core(stack):
    empty, redis_only = baseline(stack, "empty"), baseline(stack, "redis")
    with Rig(stack, "batched") as rig, Rig(stack, "unbatched", lane_batch=1) as slow:
        warm(rig), slow.run(w.draws(slow, 50))

        def pop(size=12_000):
            load = w.grabs(rig, size)
            with Redis.from_url(stack.env["WINDFALL_REDIS_URL"]) as redis:
                redis.rpush(load.requests[0].packet_id, *[100] * size)
            rig.settle()
            return measure(load, redis_only, token=rig.token)

        def nothing(size=25_000):
            load = w.late_grabs(rig, size)._replace(count=lambda _: 1)
            rig.settle()
            return measure(load, empty, token=rig.token)

        pop(2000), nothing(2000)
        r = interleave(  # sized to take about as long as each other
            redis_only=pop,
            batch_grab=lambda: rig.run(w.in_batches(w.grabs(rig, 35_000))),
            unbatched_grab=lambda: slow.run(w.grabs(slow, 900)),
            grab=lambda: rig.run(w.grabs(rig, 8000)),
            late_grab=lambda: rig.run(w.late_grabs(rig, 20_000)),
            empty=nothing,
            batch_draw=lambda: rig.run(w.in_batches(w.draws(rig, 12_000))),
            draw=lambda: rig.run(w.draws(rig, 4500)),
            unbatched_draw=lambda: slow.run(w.draws(slow, 500)),
            lone_grab=lambda: rig.run(w.grabs(rig, 100)._replace(callers=1)),
            lone_unbatched_grab=lambda: slow.run(w.grabs(slow, 100)._replace(callers=1)),
            lone_draw=lambda: rig.run(w.draws(rig, 50)._replace(callers=1)),
            lone_unbatched_draw=lambda: slow.run(w.draws(slow, 50)._replace(callers=1)),
        )
        slow.audit(), slow.close()
        half = interleave(
            **{name: lambda name=name: at_half(rig, name, r[name]) for name in ("grab", "draw")}
        )
        rig.audit()
    for kind in ("empty", "redis"):
        stack.stop(f"baseline-{kind}")
    report = {f"{name} a second": figure(results) for name, results in r.items() if "lone" not in name}
    for name, over, least in [
        ("grab", "unbatched_grab", 6),
        ("grab", "empty", 0.2),
        ("late_grab", "empty", 0.65),
        ("draw", "unbatched_draw", 5),
        ("draw", "empty", 0.12),
        ("batch_grab", "redis_only", 1.5),
        ("batch_draw", "empty", 0.45),
    ]:
        report[f"{name} over {over}"] = target(ratio(r[name], r[over]), least=least)
    for name, most in (("draw", 3), ("batch_draw", 0.5)):
        report[f"statements per {name}"] = target(figure(r[name], "statements"), most=most)
    for name, own in half.items():
        alone = ratio(r[f"lone_{name}"], r[f"lone_unbatched_{name}"], "median_ms")
        report[f"lone {name}'s median ms"] = figure(r[f"lone_{name}"], "median_ms")
        report[f"lone {name}'s latency over unbatched"] = target(alone, most=1.1)
        report[f"{name} at half rate: median ms"] = figure(own, "median_ms")
        report[f"{name} at half rate: p99 over median"] = target(
            ratio(own, own, "p99_ms", "median_ms"), most=5
        )
        report[f"{name} at half rate: p99 seconds to credit"] = target(figure(own, "credit_seconds"), most=1)
    return report | {
        f"CPU µs per {n}": cpu(r[n]) for n in ("grab", "batch_grab", "late_grab", "draw", "batch_draw")
    }


def at_half(rig, name, top):
    rate, started = median(each["per_second"] for each in top) / 2, system_clock()
    result = rig.run({"grab": w.grabs, "draw": w.draws}[name](rig, int(rate * 6)), rate=rate)

    def since(service, table, moment):
        shards = rig.auditor.stores[service].shards
        where = getattr(table.c, moment) >= started
        rows = (
            row for shard in shards for row in shard.read_blocking(lambda view: view.select(table, where))
        )
        return {row.user_id: getattr(row, moment) for row in rows}

    won = (
        since("redpacket", grabs, "grabbed_at")
        if name == "grab"
        else since("activity", draw_orders, "created_at")
    )
    waits = [paid - won[user] for user, paid in since("credit", entries, "created_at").items() if user in won]
    return result | {"credit_seconds": quantiles(waits, n=100)[-1] / 1e6}


def others(stack):
    with (
        Rig(stack, "others") as rig,
        Rig(stack, "indexed", names=NAMES) as indexed,
        EmbeddedRig(stack, "embedded") as embedded,
    ):
        warm(rig), warm(indexed)
        results = interleave(
            grab=lambda: rig.run(w.grabs(rig, 4000)),
            indexed_grab=lambda: indexed.run(w.grabs(indexed, 4000)),
            draw=lambda: rig.run(w.draws(rig, 2500)),
            indexed_draw=lambda: indexed.run(w.draws(indexed, 2500)),
            check_in=lambda: rig.run(w.check_ins(rig, 1500)),
            exchange=lambda: rig.run(w.exchanges(rig, 1500)),
            small_packets=lambda: rig.run(w.small_packets(rig, 2000)),
            rain=lambda: rig.run(w.rain(rig, 4000)),
            embedded_grab=lambda: embedded.run(w.grabs(embedded, 4000)),
            embedded_draw=lambda: embedded.run(w.draws(embedded, 2000)),
        )
        rig.audit(), indexed.audit(), embedded.audit()
    return {f"{name} a second": figure(own) for name, own in results.items()} | {
        f"{name}s with the query service over without": ratio(results[f"indexed_{name}"], results[name])
        for name in ("grab", "draw")
    }


def replicas(stack):
    with Rig(stack, "pair", replicas=2) as rig:
        warm(rig)
        own = [
            Client(address, token=rig.token) for address in rig.target.split(",") if "redpacket" in address
        ]
        delays = []

        def gated(value):
            started = system_clock()
            rig.client.admin.set_toggle(key="gate.grab", value=value)
            for client in own:
                eventually(
                    lambda c=client: any(
                        t.key == "gate.grab" and t.value == value for t in c.admin.list_toggles()
                    )
                )
            delays.append((system_clock() - started) / 1e6)
            return rig.run(w.grabs(rig, 6000))

        r = interleave(on=lambda: gated("on"), off=lambda: gated("off"))
        rig.audit()
    return {
        "grabs a second, gate on": figure(r["on"]),
        "gate on over off": ratio(r["on"], r["off"]),
        "seconds for a toggle to reach both replicas": target(spread(delays), most=1),
    }


def growth(stack):
    with Rig(stack, "young") as young, Rig(stack, "old") as old:
        for rig, history in ((young, 2000), (old, 80_000)):  # the rounds add 6,000 to each
            rig.run(w.grabs(rig, 1000))
            rig.run(w.in_batches(w.draws(rig, history)), seconds=600)
        r = interleave(
            young=lambda: young.run(w.draws(young, 2000)),
            old=lambda: old.run(w.draws(old, 2000)),
            many_prizes=lambda: old.run(w.draws(old, 2000, prizes=100)),
            few_shares=lambda: old.run(w.grabs(old, 5000, shares=10_000)),
            many_shares=lambda: old.run(w.grabs(old, 5000, shares=100_000)),
        )
        peak = max(old.memory_mb().values())
        young.audit(), old.audit()
    return {
        "draws with ten times the users and history": target(ratio(r["old"], r["young"]), least=0.85),
        "draws with ten times the prizes": target(ratio(r["many_prizes"], r["old"]), least=0.85),
        "grabs with ten times the shares": target(ratio(r["many_shares"], r["few_shares"]), least=0.85),
        "peak MB of a process": target(spread([peak]), most=250),
    }

"""A million of something."""

import time
from statistics import median

from bench.rig import Rig
from bench.rounds import interleave, spread, target
from driver.command import ROOT, windfall
from windfall.api.activity.v1.activity_pb2 import Activity, DrawRequest
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.api.strategy.v1.strategy_pb2 import Strategy

MILLION = 1_000_000


def seconds(action):
    started = time.perf_counter()
    action()
    return round(time.perf_counter() - started, 3)


def rain(stack):
    with Rig(stack, "rain") as rig:
        rig.client.credit.grant(company_id="acme", amount=1000 * MILLION)

        def fund():
            wanted = Rain(id=rig.new("rain"), funder_company_id="acme", total=100 * MILLION, count=MILLION)
            taken = seconds(lambda: rig.client.redpacket.put_rain(rain=wanted))
            assert rig.client.redpacket.grab(packet_id=wanted.id, user_id="first").amount
            return taken

        times, peak = interleave(rain=fund)["rain"], max(rig.memory_mb().values())
        rig.audit()
    return {
        "seconds to open a million shares": target(spread(times), most=60),
        "peak MB": target(spread([peak]), most=500),
    }


def blacklist(stack):
    with Rig(stack, "barred") as rig:
        client = rig.client
        client.award.put_award(award=Award(id="a", nothing={}))
        strategy = Strategy(id="s", fallback_award_id="a", prizes=[{"award_id": "a", "rate": "100%"}])
        client.strategy.put_strategy(strategy=strategy)
        client.activity.put_activity(activity=Activity(id="a", strategy_id="s", free_per_day=1000))

        def call():
            requests = [DrawRequest(user_id=f"{n * 9973}-free", activity_id="a") for n in range(100)]
            assert all(
                each.HasField("response") for each in client.activity.batch_draw(requests=requests).results
            )

        empty = median(seconds(call) for _ in range(100))
        for start in range(0, MILLION, 10_000):
            client.strategy.update_blacklist(
                strategy_id="s", add_user_ids=map(str, range(start, start + 10_000))
            )
        full = median(seconds(call) for _ in range(100))
        rig.audit()
    return {"a draw's time with a million listed, over none": spread([full / empty])}


def simulate(stack):
    sample = ROOT / "tools/windfall/cli/spring-festival.yaml"
    taken = seconds(lambda: windfall("simulate", sample, "--users", 100_000, "--draws", 10))
    return {"seconds for a million draws": target(spread([taken]), most=30)}

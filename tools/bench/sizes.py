"""Measures a rain of a million shares, a blacklist of a million users, and a million simulated draws."""

import time
from collections.abc import Callable
from statistics import median

from bench.rounds import Figures, interleave, summarize, with_target
from bench.testbed import Testbed
from driver.command import ROOT, windfall
from localstack import Stack
from windfall.api.activity.v1.activity_pb2 import Activity, DrawRequest
from windfall.api.award.v1.award_pb2 import Award, NothingTerms
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.api.strategy.v1.strategy_pb2 import Prize, Strategy

MILLION = 1_000_000


def time_seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return round(time.perf_counter() - started, 3)


def rain(stack: Stack) -> Figures:
    with Testbed(stack, "rain") as testbed:
        testbed.client.credit.grant(company_id="acme", amount=1000 * MILLION)

        def open_rain() -> float:
            definition = Rain(
                id=testbed.new_id("rain"), funder_company_id="acme", total=100 * MILLION, count=MILLION
            )
            seconds = time_seconds(lambda: testbed.client.redpacket.put_rain(rain=definition))
            assert testbed.client.redpacket.grab(packet_id=definition.id, user_id="first").amount
            return seconds

        times, peak = interleave(rain=open_rain)["rain"], max(testbed.memory_mb().values())
        testbed.audit()
    return {
        "seconds to open a million shares": with_target(summarize(times), at_most=60),
        "peak MB": with_target(summarize([peak]), at_most=500),
    }


def blacklist(stack: Stack) -> Figures:
    with Testbed(stack, "blacklist") as testbed:
        client = testbed.client
        client.award.put_award(award=Award(id="a", nothing=NothingTerms()))
        strategy = Strategy(id="s", fallback_award_id="a", prizes=[Prize(award_id="a", rate="100%")])
        client.strategy.put_strategy(strategy=strategy)
        client.activity.put_activity(activity=Activity(id="a", strategy_id="s", free_per_day=1000))

        def draw_batch() -> None:
            requests = [DrawRequest(user_id=f"{n * 9973}-free", activity_id="a") for n in range(100)]
            assert all(
                each.HasField("response") for each in client.activity.batch_draw(requests=requests).results
            )

        empty = median(time_seconds(draw_batch) for _ in range(100))
        for start in range(0, MILLION, 10_000):
            client.strategy.update_blacklist(
                strategy_id="s", add_user_ids=map(str, range(start, start + 10_000))
            )
        full = median(time_seconds(draw_batch) for _ in range(100))
        testbed.audit()
    return {"a draw's time with a million listed, over none": summarize([full / empty])}


def simulate(stack: Stack) -> Figures:
    sample = ROOT / "tools/windfall/cli/spring-festival.yaml"
    seconds = time_seconds(lambda: windfall("simulate", sample, "--users", 100_000, "--draws", 10))
    return {"seconds for a million draws": with_target(summarize([seconds]), at_most=30)}

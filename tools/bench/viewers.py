"""Measures live wins: the time from a draw's arrival until each viewer has received its win."""

import asyncio
import json
from collections.abc import AsyncIterable
from datetime import datetime
from functools import cache
from statistics import median, quantiles
from typing import Any

import aiohttp
import grpc
import uvloop

from bench import workloads
from bench.rounds import Figures, Measurement, figure, interleave, with_target
from bench.testbed import Load, Testbed
from localstack import Stack
from windfall.api.query.v1.query_pb2 import WatchWinsRequest, WatchWinsResponse
from windfall.cli.services import NAMES
from windfall.client.target import Target
from windfall.values import system_clock, to_micros

VIEWERS, DRAWS_PER_SECOND, SECONDS = 2000, 50, 10


class WebSocketViewers:
    def __init__(self, testbed: Testbed) -> None:
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        self._url = testbed.pages[0]
        self.close = self._http.close

    async def watch(self, activity_id: str) -> AsyncIterable[Any]:
        async for message in await self._http.ws_connect(f"{self._url}/api/wins?activity={activity_id}"):
            yield message.data

    @staticmethod
    def draw_times(message: str) -> list[int]:
        return [to_micros(datetime.fromisoformat(win["draw_time"])) for win in json.loads(message)["wins"]]


class StreamViewers:
    def __init__(self, testbed: Testbed) -> None:
        channel = grpc.aio.insecure_channel(
            Target(testbed.target).address("query"), [("grpc.enable_http_proxy", 0)]
        )
        self._call: grpc.aio.UnaryStreamMultiCallable[bytes, bytes] = channel.unary_stream(
            "/windfall.api.query.v1.QueryService/WatchWins"
        )
        self._token, self.close = [("authorization", f"Bearer {testbed.token}")], channel.close

    def watch(self, activity_id: str) -> AsyncIterable[Any]:
        return self._call(WatchWinsRequest(activity_id=activity_id).SerializeToString(), metadata=self._token)

    @staticmethod
    def draw_times(message: bytes) -> list[int]:
        return [win.draw_time.ToMicroseconds() for win in WatchWinsResponse.FromString(message).wins]


def viewers(stack: Stack) -> Figures:
    with Testbed(stack, "watched", names=NAMES) as testbed:
        testbed.run(workloads.draws(testbed, 500))
        results = interleave(
            WebSockets=lambda: measure_delays(testbed, WebSocketViewers),
            streams=lambda: measure_delays(testbed, StreamViewers),
        )
        testbed.audit()
    report = {}
    for name, runs in results.items():
        report[f"{VIEWERS:,} {name}: median seconds to show a win"] = figure(runs, "median")
        report[f"{VIEWERS:,} {name}: p99 seconds"] = with_target(figure(runs, "p99"), at_most=1)
    return report


def measure_delays(testbed: Testbed, kind: type[WebSocketViewers | StreamViewers]) -> Measurement:
    load = workloads.draws(testbed, DRAWS_PER_SECOND * SECONDS)
    received = uvloop.run(_listen(testbed, kind, load))
    prizes = testbed.client.query.get_totals(activity_id=load.requests[0].activity_id).totals.prizes
    draw_times = cache(kind.draw_times)
    seconds = [
        [(at - drawn) / 1e6 for at, message in messages for drawn in draw_times(message)]
        for messages in received
    ]
    assert {len(delays) for delays in seconds} == {
        sum(each.wins for each in prizes if each.prize_id != "thanks")
    }
    all_seconds = [each for delays in seconds for each in delays]
    return {"median": median(all_seconds), "p99": quantiles(all_seconds, n=100)[-1]}


async def _listen(
    testbed: Testbed, kind: type[WebSocketViewers | StreamViewers], load: Load
) -> list[list[tuple[int, Any]]]:
    """What each viewer received, and when. It is decoded afterwards, to spare the cores."""
    source, tasks = kind(testbed), []
    received: list[list[tuple[int, Any]]] = [[] for _ in range(VIEWERS)]

    async def view(messages: list[tuple[int, Any]], connected: asyncio.Event) -> None:
        async for message in source.watch(load.requests[0].activity_id):
            messages.append((system_clock(), message))
            connected.set()

    async with asyncio.timeout(120):
        for messages in received:
            tasks.append(asyncio.create_task(view(messages, connected := asyncio.Event())))
            await connected.wait()
        await asyncio.to_thread(testbed.run, load, rate=DRAWS_PER_SECOND)
    await asyncio.wait(tasks, timeout=2)  # a viewer who still lacks a win then fails the count
    for task in tasks:
        task.cancel()
    await source.close()
    return received

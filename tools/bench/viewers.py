"""Live wins: the time from a draw's arrival to each viewer's having its win."""

import asyncio
import json
from datetime import datetime
from functools import cache
from statistics import median, quantiles

import aiohttp
import grpc
import uvloop

from bench import workloads as w
from bench.rig import Rig
from bench.rounds import figure, interleave, target
from windfall.api.query.v1.query_pb2 import WatchWinsRequest, WatchWinsResponse
from windfall.cli.services import NAMES
from windfall.client.target import Target
from windfall.values import system_clock, to_micros

VIEWERS, DRAWS_A_SECOND, SECONDS = 2000, 50, 10


class WebSockets:
    def __init__(self, rig):
        self._http, self._url = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)), rig.pages[0]
        self.close = self._http.close

    async def watch(self, activity_id):
        async for message in await self._http.ws_connect(f"{self._url}/api/wins?activity={activity_id}"):
            yield message.data

    @staticmethod
    def draw_times(said):
        return [to_micros(datetime.fromisoformat(win["draw_time"])) for win in json.loads(said)["wins"]]


class Streams:
    def __init__(self, rig):
        channel = grpc.aio.insecure_channel(
            Target(rig.target).address("query"), [("grpc.enable_http_proxy", 0)]
        )
        self._call = channel.unary_stream("/windfall.api.query.v1.QueryService/WatchWins")
        self._token, self.close = [("authorization", f"Bearer {rig.token}")], channel.close

    def watch(self, activity_id):
        return self._call(WatchWinsRequest(activity_id=activity_id).SerializeToString(), metadata=self._token)

    @staticmethod
    def draw_times(said):
        return [win.draw_time.ToMicroseconds() for win in WatchWinsResponse.FromString(said).wins]


def viewers(stack):
    with Rig(stack, "watched", names=NAMES) as rig:
        rig.run(w.draws(rig, 500))
        results = interleave(WebSockets=lambda: delays(rig, WebSockets), streams=lambda: delays(rig, Streams))
        rig.audit()
    report = {}
    for name, own in results.items():
        report[f"{VIEWERS:,} {name}: median seconds to show a win"] = figure(own, "median")
        report[f"{VIEWERS:,} {name}: p99 seconds"] = target(figure(own, "p99"), most=1)
    return report


def delays(rig, kind):
    load = w.draws(rig, DRAWS_A_SECOND * SECONDS)
    heard = uvloop.run(_listen(rig, kind, load))
    prizes = rig.client.query.get_totals(activity_id=load.requests[0].activity_id).totals.prizes
    draw_times = cache(kind.draw_times)
    seconds = [[(at - drawn) / 1e6 for at, said in own for drawn in draw_times(said)] for own in heard]
    assert {len(own) for own in seconds} == {sum(each.wins for each in prizes if each.prize_id != "thanks")}
    every = [each for own in seconds for each in own]
    return {"median": median(every), "p99": quantiles(every, n=100)[-1]}


async def _listen(rig, kind, load):
    """What each viewer heard, and when. It is decoded afterwards, to spare the cores."""
    source, heard, tasks = kind(rig), [[] for _ in range(VIEWERS)], []

    async def view(own, connected):
        async for said in source.watch(load.requests[0].activity_id):
            own.append((system_clock(), said))
            connected.set()

    async with asyncio.timeout(120):
        for own in heard:
            tasks.append(asyncio.create_task(view(own, connected := asyncio.Event())))
            await connected.wait()
        await asyncio.to_thread(rig.run, load, rate=DRAWS_A_SECOND)
    await asyncio.wait(tasks, timeout=2)  # a viewer who still lacks a win then fails the count
    for task in tasks:
        task.cancel()
    await source.close()
    return heard

"""Grabs of a rain: each user tries its parts until they win, or until every part has finished."""

from cachetools import LRUCache

from windfall.concurrency import scatter
from windfall.errors import Outcome, WindfallError
from windfall.redpacket.domain.packet import GrabCommand, GrabResult, Packet, PacketState
from windfall.redpacket.domain.rain import FundingStage, combine_parts, parts_in_grab_order
from windfall.redpacket.grabs.grab import commit_grabs
from windfall.redpacket.rains.lookup import RainWithFunding, find_rain
from windfall.redpacket.rains.saga import advance_rain
from windfall.redpacket.tables import grabs
from windfall.runtime import App
from windfall.values.segments import is_in

MAX_CACHED_RAINS = 256


class StartedRain:
    """What a process caches about a rain that has started. None of it can become stale."""

    def __init__(self, rain: RainWithFunding) -> None:
        self.whole, self.part_ids, self.audience = rain.whole, rain.funding.part_ids, rain.audience
        self.finished: dict[str, Packet] = {}


async def grab_rain(app: App, rain_id: str, commands: list[GrabCommand]) -> list[Outcome[GrabResult]]:
    try:
        if (started := app.singleton(_started_rains).get(rain_id)) is None:
            rain = await find_rain(app, rain_id)
            if rain.funding.stage == FundingStage.FUNDED and app.clock() < rain.funding.opens_at:
                waiting = rain.whole._replace(state=PacketState.OPENED)
                return [
                    GrabResult(waiting, eligible=is_in(rain.audience, each.segments)) for each in commands
                ]
            # Finish any closing first, or a rain that is being closed could be won before it starts.
            await advance_rain(app, rain)
            started = app.singleton(_started_rains)[rain_id] = StartedRain(rain)
    except WindfallError as error:
        return [error] * len(commands)
    if not started.audience:
        return await _try_parts(app, started, commands)

    async def grab_as(is_eligible: bool, own: list[GrabCommand]) -> list[Outcome[GrabResult]]:
        return await (_try_parts if is_eligible else _turn_away)(app, started, own)

    return await scatter(commands, lambda each: is_in(started.audience, each.segments), grab_as)


async def _turn_away(
    app: App, started: StartedRain, commands: list[GrabCommand]
) -> list[Outcome[GrabResult]]:
    """A user who won before they left the segment still gets their first answer."""
    searches = _new_searches(started, commands)
    lookups = [
        (index, (part_id, user_id)) for index, (user_id, parts) in searches.items() for part_id in parts
    ]
    won = await _find_earlier_grabs(app, started, lookups)
    return [won.get(index, GrabResult(started.whole, eligible=False)) for index in searches]


async def _try_parts(
    app: App, started: StartedRain, commands: list[GrabCommand]
) -> list[Outcome[GrabResult]]:
    searches = _new_searches(started, commands)
    results: dict[int, Outcome[GrabResult]] = {}
    for step in [_check_finished_parts, _try_next_part] * len(started.part_ids):
        try:
            results |= await step(app, started, searches)
        except WindfallError as error:
            results |= dict.fromkeys(searches, error)
        searches = {index: search for index, search in searches.items() if index not in results and search[1]}
        if not searches:
            break
    if len(results) == len(commands):
        return [results[index] for index in range(len(commands))]
    too_late = GrabResult(combine_parts(started.whole, list(started.finished.values())))
    return [results.get(index, too_late) for index in range(len(commands))]


Searches = dict[int, tuple[str, list[str]]]
"""By index in the batch: a user, and the parts that they have yet to try."""


def _new_searches(started: StartedRain, commands: list[GrabCommand]) -> Searches:
    return {
        index: (each.user_id, parts_in_grab_order(started.part_ids, each.user_id))
        for index, each in enumerate(commands)
    }


async def _check_finished_parts(
    app: App, started: StartedRain, searches: Searches
) -> dict[int, Outcome[GrabResult]]:
    """A finished part needs no transaction: the user has already won there, or never will."""
    lookups = []
    for index, (user_id, untried) in searches.items():
        while untried and untried[0] in started.finished:
            lookups.append((index, (untried.pop(0), user_id)))
    return await _find_earlier_grabs(app, started, lookups)


async def _find_earlier_grabs(
    app: App, started: StartedRain, lookups: list[tuple[int, tuple[str, str]]]
) -> dict[int, Outcome[GrabResult]]:
    found = await app.store.get_each(grabs, [key for _, key in lookups]) if lookups else []
    return {
        index: grab
        if isinstance(grab, WindfallError)
        else GrabResult(started.whole, grab.amount, replayed=True)
        for (index, _), grab in zip(lookups, found, strict=True)
        if grab
    }


async def _try_next_part(
    app: App, started: StartedRain, searches: Searches
) -> dict[int, Outcome[GrabResult]]:
    commands = [GrabCommand(untried.pop(0), user_id) for user_id, untried in searches.values()]
    results = {}
    for index, result in zip(searches, await commit_grabs(app, commands), strict=True):
        if isinstance(result, WindfallError) or result.amount:
            results[index] = result
        else:
            started.finished[result.packet.id] = result.packet
    return results


def _started_rains(app: App) -> LRUCache[str, StartedRain]:
    return LRUCache(MAX_CACHED_RAINS)

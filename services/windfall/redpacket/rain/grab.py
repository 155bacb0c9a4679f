"""Grabs at a rain: each user walks its parts until they win, or all have finished."""

from cachetools import LRUCache

from windfall.errors import Outcome, WindfallError
from windfall.redpacket.domain.packet import Answer, Hand, Packet, State
from windfall.redpacket.domain.rain import Stage, in_turn, together
from windfall.redpacket.grab import decide
from windfall.redpacket.rain.complete import finish
from windfall.redpacket.rain.definitions import Rain, find_rain
from windfall.redpacket.tables import grabs
from windfall.runtime import App

MOST_RAINS = 256


class Falling:
    """What a process knows of a rain that has opened. None of it can go stale."""

    def __init__(self, rain: Rain) -> None:
        self.whole, self.part_ids = rain.whole, rain.funding.part_ids
        self.finished: dict[str, Packet] = {}


async def grab_rain(app: App, rain_id: str, user_ids: list[str]) -> list[Outcome[Answer]]:
    try:
        if (falling := app.singleton(_known).get(rain_id)) is None:
            rain = await find_rain(app, rain_id)
            if rain.funding.stage == Stage.FUNDED and app.clock() < rain.funding.opens_at:
                return [Answer(rain.whole._replace(state=State.OPENED))] * len(user_ids)
            await finish(app, rain)  # or a rain that is being closed could be won before its time
            falling = app.singleton(_known)[rain_id] = Falling(rain)
    except WindfallError as error:
        return [error] * len(user_ids)
    walks = {place: (user_id, in_turn(falling.part_ids, user_id)) for place, user_id in enumerate(user_ids)}
    answers: dict[int, Outcome[Answer]] = {}
    for step in [_pass_finished_parts, _try_next_part] * len(falling.part_ids):
        try:
            answers |= await step(app, falling, walks)
        except WindfallError as error:
            answers |= dict.fromkeys(walks, error)
        walks = {place: walk for place, walk in walks.items() if place not in answers and walk[1]}
        if not walks:
            break
    if len(answers) == len(user_ids):
        return [answers[place] for place in range(len(user_ids))]
    too_late = Answer(together(falling.whole, list(falling.finished.values())))
    return [answers.get(place, too_late) for place in range(len(user_ids))]


Walks = dict[int, tuple[str, list[str]]]
"""By place in the batch: a user, and the parts that they have yet to try."""


async def _pass_finished_parts(app: App, falling: Falling, walks: Walks) -> dict[int, Outcome[Answer]]:
    """They need no transaction: a user either won there long ago, or never will."""
    passed = []
    for place, (user_id, ahead) in walks.items():
        while ahead and ahead[0] in falling.finished:
            passed.append((place, (ahead.pop(0), user_id)))
    found = await app.store.get_all(grabs, [key for _, key in passed]) if passed else []
    return {
        place: Answer(falling.whole, grab.amount, replayed=True)
        for (place, _), grab in zip(passed, found, strict=True)
        if grab
    }


async def _try_next_part(app: App, falling: Falling, walks: Walks) -> dict[int, Outcome[Answer]]:
    hands = [Hand(ahead.pop(0), user_id) for user_id, ahead in walks.values()]
    answers = {}
    for place, answer in zip(walks, await decide(app, hands), strict=True):
        if isinstance(answer, WindfallError) or answer.amount:
            answers[place] = answer
        else:
            falling.finished[answer.packet.id] = answer.packet
    return answers


def _known(app: App) -> LRUCache[str, Falling]:
    return LRUCache(MOST_RAINS)

"""Reading a closed lottery's entrants from every user database, and working out who has each place."""

import asyncio
from collections.abc import Collection
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import sqlalchemy as sa

from windfall.activity.lottery.catalog import StoredLottery
from windfall.activity.tables import entrants
from windfall.raffle.domain.lottery import EntrantList, entrant_line
from windfall.runtime import App
from windfall.store import View
from windfall.store.view import KEYS_PER_STATEMENT

HAS_TICKETS = entrants.c.entered + entrants.c.imported > 0
BY_ALIAS = "lottery_id", "alias"


class EntrantTotals(NamedTuple):
    entrants_digest: str
    entrant_count: int
    ticket_count: int


class Pick(NamedTuple):
    place: int
    alias: str
    user_id: str


async def count_entrants(app: App, lottery_id: str) -> EntrantTotals:
    async with app.singleton(_one_list_at_a_time):
        listed = await _read_list(app, lottery_id)
        return EntrantTotals(await asyncio.to_thread(listed.digest), len(listed.lines), listed.ticket_count)


async def pick_places(app: App, lottery: StoredLottery, places: Collection[int]) -> list[Pick]:
    """A place beyond the last entrant's is left out. Nothing is stored of the places not asked for."""
    spec, run = lottery
    if not (wanted := sorted(place for place in places if place < run.entrant_count)):
        return []

    def draw(listed: EntrantList) -> list[str]:
        if listed.digest() != run.entrants_digest:
            raise RuntimeError(f"the entrants of lottery {spec.id!r} have changed since it closed")
        return list(islice(listed.in_drawn_order(run.draw_key(spec)), wanted[-1] + 1))

    async with app.singleton(_one_list_at_a_time):
        order = await asyncio.to_thread(draw, await _read_list(app, spec.id))
    read = partial(_read_users, spec.id, [order[place] for place in wanted])
    users = dict(chain(*await asyncio.gather(*(shard.read(read) for shard in app.store.shards))))
    return [Pick(place, order[place], users[order[place]]) for place in wanted]


def _one_list_at_a_time(app: App) -> asyncio.Lock:
    """A list is held in memory, so this bounds what a process needs."""
    return asyncio.Lock()


async def _read_list(app: App, lottery_id: str) -> EntrantList:
    def read(view: View) -> list[str]:
        [part], entrant = view.parts(entrants), entrants.c
        query = sa.select(entrant.alias, entrant.entered + entrant.imported).select_from(part)
        rows = view.stream(query.where(entrant.lottery_id == lottery_id, HAS_TICKETS))
        return [entrant_line(alias, tickets) for alias, tickets in rows]

    parts = [await shard.read_snapshot(read) for shard in app.store.shards]
    return await asyncio.to_thread(EntrantList, chain(*parts))


def _read_users(lottery_id: str, aliases: list[str], view: View) -> list[tuple[str, str]]:
    return [
        (each.alias, each.user_id)
        for start in range(0, len(aliases), KEYS_PER_STATEMENT)
        for each in view.select(
            entrants,
            entrants.c.lottery_id == lottery_id,
            entrants.c.alias.in_(aliases[start : start + KEYS_PER_STATEMENT]),
            index=BY_ALIAS,
        )
    ]

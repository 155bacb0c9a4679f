"""Funding and closing a rain. Every step can be repeated, by callers and completers at once."""

import asyncio

from windfall.concurrency import shielded
from windfall.errors import Unavailable, unwrap
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import Packet
from windfall.redpacket.domain.rain import Funding, Stage, parts_of
from windfall.redpacket.expire import close
from windfall.redpacket.fund import charge, cut_into_pages, open_up
from windfall.redpacket.gate import Gate
from windfall.redpacket.rain.definitions import Rain, as_packet
from windfall.redpacket.tables import fundings, packets, rains
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx, View


async def close_rain(app: App, rain: Rain) -> None:
    if rain.funding.stage == Stage.FUNDED:
        rain = rain._replace(funding=await _move(app, rain.funding, Stage.CLOSING))
    await shielded(finish(app, rain))


async def complete_rains(app: App) -> bool:
    async def resume(catalog: Database, due: list[Funding]) -> None:
        for rain in await catalog.read_snapshot(lambda view: [_current(view, each.rain_id) for each in due]):
            await finish(app, rain)

    return await sweep(app.store, fundings, fundings.c.tried_at, app.abandoned_before(), resume)


async def finish(app: App, rain: Rain) -> Funding:
    whole, funding = rain
    if funding.stage == Stage.CLOSING:
        for closed in await app.store.write_all(close, funding.part_ids, slot=slot_of_packet, critical=True):
            unwrap(closed)
        return await _move(app, funding, Stage.CLOSED)
    if funding.stage != Stage.RECORDED:
        return funding
    if (balance := await charge(app, whole, funding.id)) is not None:
        return await _move(app, funding._replace(refused_balance=balance), Stage.REFUSED)
    for part in parts_of(whole, funding):
        await _open_part(app, part)
    return await _move(app, funding, Stage.FUNDED)


async def _open_part(app: App, part: Packet) -> None:
    shard = app.store.at(slot_of_packet(part.id))
    async with app.singleton(
        _cutter
    ):  # one at a time bounds the memory, and spares a completer the same work
        if await shard.get(packets, (part.id,)) is None:
            opened = await shard.write(_open, (part, await cut_into_pages(app, part)), critical=True)
            await app.singleton(Gate).fill(opened)


def _cutter(app: App) -> asyncio.Lock:
    return asyncio.Lock()


def _open(tx: Tx, cut: list[tuple[Packet, list[bytes]]]) -> list[Packet]:
    return [
        tx.get(packets, (part.id,)) or tx.add(packets, open_up(tx, part, pages, part.opened_at))
        for part, pages in cut
    ]


def _current(view: View, rain_id: str) -> Rain:
    funding = view.one(fundings, (rain_id,))
    return Rain(as_packet(rains.read(view.one(rains.table, (rain_id,))).message, funding), funding)


async def _move(app: App, seen: Funding, stage: Stage) -> Funding:
    now = await app.store.catalog.write(_advance, (seen, stage), critical=True)
    if now.id != seen.id:
        raise Unavailable("the rain was put again meanwhile; send the same request again")
    return now


def _advance(tx: Tx, moves: list[tuple[Funding, Stage]]) -> list[Funding]:
    """Compare and set. Gives each funding as it now is."""
    tx.lock(rains.table, [(seen.rain_id,) for seen, _ in moves])

    def advance(seen: Funding, stage: Stage) -> Funding:
        stored = tx.one(fundings, (seen.rain_id,))
        if (stored.id, stored.stage) != (seen.id, seen.stage):
            return stored
        return tx.put(
            fundings, seen._replace(stage=stage, tried_at=tx.now if stage == Stage.CLOSING else None)
        )

    return [advance(*move) for move in moves]

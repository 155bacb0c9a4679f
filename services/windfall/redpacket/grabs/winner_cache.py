"""Caches the winners of finished packets. They never change, so late grabs can be answered from memory."""

import asyncio
import contextlib
from collections.abc import Iterable
from contextvars import Context
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa
from cachetools import LRUCache

from windfall.errors import Outcome, Transient
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import FINISHED, GrabCommand, GrabResult, Packet
from windfall.redpacket.tables import grabs
from windfall.runtime import App
from windfall.store import View

MAX_WINNERS = 300_000  # about 40 MB
PACKET_WEIGHT = 10  # a packet's own row takes the memory of this many winners
MAX_COUNTED_PACKETS = 10_000
# One late grab costs SQL about as much as reading this many winners. A packet is loaded once late grabs
# have cost what loading would, so a single late grab never reads 100,000 rows.
WINNERS_PER_LATE_GRAB = 50


class _FinishedPacket(NamedTuple):
    packet: Packet
    amounts: dict[str, int]


class WinnerCache:
    def __init__(self, app: App) -> None:
        self._store = app.store
        self._finished: LRUCache[str, _FinishedPacket] = LRUCache(
            MAX_WINNERS, lambda finished: PACKET_WEIGHT + len(finished.amounts)
        )
        self._late_grabs: LRUCache[str, int] = LRUCache(MAX_COUNTED_PACKETS)
        self._loading: asyncio.Task[None] | None = None

    def result_of(self, command: GrabCommand) -> GrabResult | None:
        if (finished := self._finished.get(command.packet_id)) is None:
            return None
        if amount := finished.amounts.get(command.user_id):
            return GrabResult(finished.packet, amount, replayed=True)
        return GrabResult(
            finished.packet, eligible=finished.packet.is_eligible(command.scope_id, is_recipient=True)
        )

    def count_late_grabs(self, results: Iterable[Outcome[GrabResult]]) -> None:
        """Learns from SQL's committed results which finished packets are still being grabbed."""
        for result in results:
            if isinstance(result, GrabResult) and (result.replayed or not result.amount):
                self._count_late_grab(result.packet)

    def _count_late_grab(self, packet: Packet) -> None:
        if packet.state not in FINISHED or packet.id in self._finished:
            return
        if packet.recipients:  # few users can grab it, and only SQL knows who they are
            return
        late = self._late_grabs[packet.id] = self._late_grabs.get(packet.id, 0) + 1
        idle = self._loading is None or self._loading.done()
        if idle and late > 1 + packet.grabbed_count // WINNERS_PER_LATE_GRAB:
            self._loading = asyncio.create_task(self._load(packet), context=Context())

    async def _load(self, packet: Packet) -> None:
        shard = self._store.at(slot_of_packet(packet.id))
        with contextlib.suppress(Transient):  # the next late grab tries again
            self._finished[packet.id] = _FinishedPacket(
                packet, await shard.read(partial(_read_amounts, packet.id))
            )
            self._late_grabs.pop(packet.id, None)


def _read_amounts(packet_id: str, view: View) -> dict[str, int]:
    [part] = view.parts(grabs, slot_of_packet(packet_id))
    query = sa.select(part.c.user_id, part.c.amount).where(part.c.packet_id == packet_id)
    return dict(view.connection.execute(query).all())

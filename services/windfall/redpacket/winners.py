"""A closed packet's winners never change, so a process can answer the crowd that is too late from memory."""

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
from windfall.redpacket.domain.packet import FINISHED, Answer, Hand, Packet
from windfall.redpacket.tables import grabs
from windfall.runtime import App
from windfall.store import View

MOST_WINNERS = 300_000  # about 40 MB
PACKET_WEIGHT = 10  # a packet's own row takes the memory of this many winners
MOST_WATCHED = 10_000
# One late grab costs SQL about as much as reading this many winners. A packet is loaded once late grabs
# have cost what loading would, so a straggler never pulls in 100,000 rows.
WINNERS_PER_LATE_GRAB = 50


class _Closed(NamedTuple):
    packet: Packet
    amounts: dict[str, int]


class Winners:
    def __init__(self, app: App) -> None:
        self._store = app.store
        self._closed: LRUCache[str, _Closed] = LRUCache(
            MOST_WINNERS, lambda closed: PACKET_WEIGHT + len(closed.amounts)
        )
        self._late: LRUCache[str, int] = LRUCache(MOST_WATCHED)
        self._loading: asyncio.Task[None] | None = None

    def answer(self, hand: Hand) -> Answer | None:
        if (closed := self._closed.get(hand.packet_id)) is None:
            return None
        if amount := closed.amounts.get(hand.user_id):
            return Answer(closed.packet, amount, replayed=True)
        return Answer(closed.packet, eligible=closed.packet.admits(hand.scope_id, is_recipient=True))

    def watch(self, answers: Iterable[Outcome[Answer]]) -> None:
        """Learn from SQL's committed answers which closed packets still draw a crowd."""
        for answer in answers:
            if isinstance(answer, Answer) and (answer.replayed or not answer.amount):
                self._count_late_grab(answer.packet)

    def _count_late_grab(self, packet: Packet) -> None:
        if packet.state not in FINISHED or packet.id in self._closed:
            return
        if packet.recipients:  # its crowd is small, and only SQL knows who they are
            return
        late = self._late[packet.id] = self._late.get(packet.id, 0) + 1
        idle = self._loading is None or self._loading.done()
        if idle and late > 1 + packet.grabbed_count // WINNERS_PER_LATE_GRAB:
            self._loading = asyncio.create_task(self._load(packet), context=Context())

    async def _load(self, packet: Packet) -> None:
        shard = self._store.at(slot_of_packet(packet.id))
        with contextlib.suppress(Transient):  # the next late grab tries again
            self._closed[packet.id] = _Closed(packet, await shard.read(partial(_amounts, packet.id)))
            self._late.pop(packet.id, None)


def _amounts(packet_id: str, view: View) -> dict[str, int]:
    [part] = view.parts(grabs, slot_of_packet(packet_id))
    query = sa.select(part.c.user_id, part.c.amount).where(part.c.packet_id == packet_id)
    return dict(view.connection.execute(query).all())

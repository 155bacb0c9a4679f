"""Ends packets, when their time runs out or on request. The closing event is what returns the rest."""

from windfall.errors import NotFound, Outcome, unwrap
from windfall.redpacket.domain.packet import FUNDED, Packet, State, ended, is_overdue
from windfall.redpacket.messages import packet_closed
from windfall.redpacket.tables import packets
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx


async def expire_packets(app: App) -> bool:
    opened = packets.c.state == State.OPENED.value
    return await sweep(app.store, packets, packets.c.expires_at, app.clock(), _expire_on, opened)


async def _expire_on(shard: Database, due: list[Packet]) -> None:
    for outcome in await shard.write_all(expire, [packet.id for packet in due], critical=True):
        unwrap(outcome)


def expire(tx: Tx, packet_ids: list[str]) -> list[Outcome[Packet]]:
    tx.lock(packets, ((packet_id,) for packet_id in packet_ids))
    return [expire_if_overdue(tx, tx.one(packets, (packet_id,))) for packet_id in packet_ids]


def close(tx: Tx, packet_ids: list[str]) -> list[Outcome[Packet]]:
    tx.lock(packets, ((packet_id,) for packet_id in packet_ids))
    return tx.each(packet_ids, _close)


def expire_if_overdue(tx: Tx, packet: Packet) -> Packet:
    return _end(tx, packet) if is_overdue(packet, tx.now) else packet


def _close(tx: Tx, packet_id: str) -> Packet:
    packet = tx.get(packets, (packet_id,))
    if packet is None or packet.state not in FUNDED:
        raise NotFound(kind="packet", id=packet_id)
    return _end(tx, packet) if packet.state == State.OPENED else packet


def _end(tx: Tx, packet: Packet) -> Packet:
    """Hold the packet's lock. Grabs take it too, so a share is either won or returned, never both."""
    packet = tx.put(packets, ended(packet, tx.now))
    tx.emit(packet.funder_id, packet_closed(packet))
    return packet

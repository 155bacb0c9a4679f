"""Closes packets whose time has run out. The closing event is what returns the rest."""

from windfall.errors import Outcome, unwrap
from windfall.redpacket.domain.packet import Packet, State, expired, is_overdue
from windfall.redpacket.messages import packet_closed
from windfall.redpacket.tables import packets
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx


async def expire_packets(app: App) -> bool:
    opened = packets.c.state == State.OPENED.value
    return await sweep(app.store, packets, packets.c.expires_at, app.clock(), _expire_on, opened)


async def _expire_on(shard: Database, due: list[Packet]) -> None:
    for outcome in await shard.write_all(expire, [packet.id for packet in due], assured=True):
        unwrap(outcome)


def expire(tx: Tx, packet_ids: list[str]) -> list[Outcome[Packet]]:
    tx.lock(packets, ((packet_id,) for packet_id in packet_ids))
    return [expire_if_overdue(tx, tx.one(packets, (packet_id,))) for packet_id in packet_ids]


def expire_if_overdue(tx: Tx, packet: Packet) -> Packet:
    """Hold the packet's lock. Grabs take it too, so a share is either won or returned, never both."""
    if is_overdue(packet, tx.now):
        packet = tx.put(packets, expired(packet, tx.now))
        tx.emit(packet.funder_id, packet_closed(packet))
    return packet

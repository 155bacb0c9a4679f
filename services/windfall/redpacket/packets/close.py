"""Closes packets when they expire, or on request. The PacketClosed event makes credit return the rest."""

from typing import NamedTuple

from windfall.errors import NotFound, Outcome, unwrap
from windfall.redpacket.domain.packet import FUNDED, Packet, PacketState, is_overdue, mark_ended
from windfall.redpacket.domain.pages import page_of
from windfall.redpacket.packets.messages import packet_closed_message
from windfall.redpacket.packets.recipients import pack_recipients
from windfall.redpacket.tables import packets, share_pages
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Operator, Tx, log_action, metric_label


async def expire_packets(app: App) -> bool:
    opened = PacketState.OPENED.value
    return await sweep(app.store, packets, packets.c.expires_at, app.clock(), _expire_on, state=opened)


async def _expire_on(shard: Database, due: list[Packet]) -> None:
    for outcome in await shard.write_all(close_overdue_packets, [packet.id for packet in due], critical=True):
        unwrap(outcome)


@metric_label("expire")
def close_overdue_packets(tx: Tx, packet_ids: list[str]) -> list[Outcome[Packet]]:
    tx.lock(packets, ((packet_id,) for packet_id in packet_ids))
    return [expire_if_overdue(tx, tx.one(packets, (packet_id,))) for packet_id in packet_ids]


class CloseCommand(NamedTuple):
    packet_id: str
    operator: Operator | None = None  # set if it is for the operators' log


@metric_label("close")
def close_packets(tx: Tx, commands: list[CloseCommand]) -> list[Outcome[Packet]]:
    tx.lock(packets, ((each.packet_id,) for each in commands))
    return tx.each(commands, _close_packet)


def expire_if_overdue(tx: Tx, packet: Packet) -> Packet:
    return _return_remainder(tx, packet) if is_overdue(packet, tx.now) else packet


def _close_packet(tx: Tx, command: CloseCommand) -> Packet:
    packet_id, operator = command
    packet = tx.get(packets, (packet_id,))
    if packet is None or packet.state not in FUNDED:
        raise NotFound(kind="packet", id=packet_id)
    if packet.state != PacketState.OPENED:
        return packet
    closed = _return_remainder(tx, packet)
    if operator:
        log_action(
            tx,
            operator,
            "close packet",
            packet_id,
            campaign=packet.campaign,
            user_id=packet.sender_id,
            before={"state": packet.state},
            after={"state": closed.state, "returned": closed.returned_amount, "unit": packet.unit},
        )
    return closed


def _return_remainder(tx: Tx, packet: Packet) -> Packet:
    """The caller holds the packet's lock. Grabs take it too, so a share is never both won and returned."""
    packet = tx.put(packets, mark_ended(packet, tx.now))
    tx.emit(packet.funder_id, packet_closed_message(packet))
    pack_recipients(tx, packet)
    if packet.sheds_pages:
        for number in range(page_of(packet.shares - 1) + 1):
            tx.delete(share_pages, (packet.id, number))
    return packet

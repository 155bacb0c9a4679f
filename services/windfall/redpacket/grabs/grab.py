"""Grab: the cache answers for a packet that is known to have finished, and SQL decides all other grabs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from windfall.errors import NotFound, Outcome, UserFrozen
from windfall.redpacket.domain.free_shares import FreeShares
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import (
    FUNDED,
    Grab,
    GrabCommand,
    GrabResult,
    Packet,
    PacketState,
    add_grabs,
)
from windfall.redpacket.domain.pages import amount_of, page_of
from windfall.redpacket.grabs.gate import GrabGate
from windfall.redpacket.grabs.messages import packet_grabbed_message
from windfall.redpacket.grabs.winner_cache import WinnerCache
from windfall.redpacket.packets.close import expire_if_overdue
from windfall.redpacket.packets.messages import packet_closed_message
from windfall.redpacket.packets.recipients import is_recipient, pack_recipients
from windfall.redpacket.tables import frozen_users, grabs, packets, recipients, share_pages
from windfall.runtime import App
from windfall.store import Key, Tx, metric_label


class _Assignment(NamedTuple):
    packet: Packet
    shares: dict[str, int]  # by user, in order of arrival
    free: FreeShares


async def grab_packets(app: App, commands: Sequence[GrabCommand]) -> list[Outcome[GrabResult]]:
    cache = app.singleton(WinnerCache)
    cached = [cache.result_of(command) for command in commands]
    uncached = [command for command, result in zip(commands, cached, strict=True) if result is None]
    # A grab goes to SQL even if Redis has no share for it, as a proposed share may never have been committed.
    decided = await commit_grabs(app, uncached) if uncached else []
    cache.count_late_grabs(decided)
    rest = iter(decided)
    return [result or next(rest) for result in cached]


async def commit_grabs(app: App, commands: list[GrabCommand]) -> list[Outcome[GrabResult]]:
    return await app.store.write_all(
        record_grabs,
        commands,
        slot=lambda command: slot_of_packet(command.packet_id),
        prepare=app.singleton(GrabGate).propose,
    )


@metric_label("grab")
def record_grabs(tx: Tx, commands: list[GrabCommand]) -> list[Outcome[GrabResult]]:
    by_packet: dict[str, list[GrabCommand]] = defaultdict(list)
    for command in commands:
        by_packet[command.packet_id].append(command)
    with tx.in_one_statement():
        tx.lock(packets, ((packet_id,) for packet_id in by_packet))
        frozen_users.lock(tx, (command.user_id for command in commands))  # a load would take a statement more
    found = [packet for id in by_packet if (packet := tx.get(packets, (id,)))]
    tx.load(recipients, (each.key for packet in found if packet.recipients for each in by_packet[packet.id]))
    opened = [packet for packet in found if expire_if_overdue(tx, packet).state == PacketState.OPENED]
    for packet in opened:
        tx.expect_missing(grabs, _sure_winners(tx, packet, by_packet[packet.id]))
    tx.load(grabs, (command.key for command in commands))

    assignments = [_assign_shares(tx, packet, by_packet[packet.id]) for packet in opened]
    tx.load(share_pages, {(a.packet.id, page_of(share)) for a in assignments for share in a.shares.values()})
    for assignment in assignments:
        if assignment.shares:
            _write_grabs(tx, *assignment)

    new_wins = {(a.packet.id, user_id) for a in assignments for user_id in a.shares}
    return [_result_of(tx, command, new_wins) for command in commands]


def _sure_winners(tx: Tx, packet: Packet, commands: list[GrabCommand]) -> list[Key]:
    """Those who are new to Redis and will get a share. If one has won before, the insert finds that out."""
    first = commands[: packet.shares - packet.grabbed_count]
    return [each.key for each in first if each.share is not None and _may_win(tx, packet, each)]


def _assign_shares(tx: Tx, packet: Packet, commands: list[GrabCommand]) -> _Assignment:
    free = FreeShares(packet.free)
    shares: dict[str, int] = {}
    for command in commands:
        has_won = command.user_id in shares or tx.get(grabs, command.key)
        if free and not has_won and _may_win(tx, packet, command):
            shares[command.user_id] = free.take(command.share)
    return _Assignment(packet, shares, free)


def _write_grabs(tx: Tx, packet: Packet, shares: dict[str, int], free: FreeShares) -> None:
    won, grabbed = [], packet.grabbed_amount
    for position, (user_id, share) in enumerate(shares.items(), packet.grabbed_count + 1):
        amount = amount_of(share, tx.one(share_pages, (packet.id, page_of(share))).amounts)
        won.append(tx.add(grabs, Grab(packet.id, user_id, share, amount, position, tx.now)))
        tx.emit(user_id, packet_grabbed_message(packet, won[-1], grabbed))
        grabbed += amount
    packet = tx.put(packets, add_grabs(packet, won, free, tx.now))
    if packet.state == PacketState.SOLD_OUT:
        tx.emit(packet.funder_id, packet_closed_message(packet))
        pack_recipients(tx, packet)


def _may_win(tx: Tx, packet: Packet, command: GrabCommand) -> bool:
    return _is_eligible(tx, packet, command) and not frozen_users.has(tx, command.user_id)


def _is_eligible(tx: Tx, packet: Packet, command: GrabCommand) -> bool:
    return packet.is_eligible(command.scope_id, is_recipient=is_recipient(tx, packet, command.user_id))


def _result_of(tx: Tx, command: GrabCommand, new_wins: set[tuple[str, str]]) -> Outcome[GrabResult]:
    """If a new winner appears several times in one batch, all but the first result are replays."""
    packet, key = tx.get(packets, (command.packet_id,)), command.key
    if packet is None or packet.state not in FUNDED:
        return NotFound(kind="packet", id=command.packet_id)
    if (won := tx.get(grabs, key)) is None:
        if packet.state == PacketState.OPENED and frozen_users.has(tx, command.user_id):
            return UserFrozen(user_id=command.user_id)
        return GrabResult(packet, eligible=_is_eligible(tx, packet, command))
    replayed = key not in new_wins
    new_wins.discard(key)
    return GrabResult(packet, won.amount, replayed)

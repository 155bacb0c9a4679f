"""A grab is answered from memory if its packet is known to be closed. Otherwise SQL decides."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from windfall.errors import NotFound, Outcome
from windfall.redpacket.domain.free import FreeShares
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import FUNDED, Answer, Grab, Hand, Packet, State, grabbed
from windfall.redpacket.domain.pages import amount_of, page_of
from windfall.redpacket.expire import expire_if_overdue
from windfall.redpacket.gate import Gate
from windfall.redpacket.messages import packet_closed, packet_grabbed
from windfall.redpacket.tables import grabs, packets, recipients, share_pages
from windfall.redpacket.winners import Winners
from windfall.runtime import App
from windfall.store import Tx


class Claim(NamedTuple):
    hand: Hand
    proposed: int | None


class _Allotment(NamedTuple):
    packet: Packet
    shares: dict[str, int]  # by user, in order of arrival
    free: FreeShares


async def grab_packets(app: App, hands: Sequence[Hand]) -> list[Outcome[Answer]]:
    winners = app.singleton(Winners)
    known = [winners.answer(hand) for hand in hands]
    unknown = [hand for hand, answer in zip(hands, known, strict=True) if answer is None]
    # Even a hand that Redis deals nothing goes on: a share may have been dealt and never committed.
    decided = await decide(app, unknown) if unknown else []
    winners.watch(decided)
    rest = iter(decided)
    return [answer or next(rest) for answer in known]


async def decide(app: App, hands: list[Hand]) -> list[Outcome[Answer]]:
    claims = list(map(Claim, hands, await app.singleton(Gate).propose(hands)))
    return await app.store.write_all(grab, claims, slot=lambda claim: slot_of_packet(claim.hand.packet_id))


def grab(tx: Tx, claims: list[Claim]) -> list[Outcome[Answer]]:
    by_packet: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_packet[claim.hand.packet_id].append(claim)
    tx.lock(packets, ((packet_id,) for packet_id in by_packet))
    tx.load(grabs, (claim.hand[:2] for claim in claims))
    listed = {id for id in by_packet if (packet := tx.get(packets, (id,))) and packet.recipients}
    tx.load(recipients, (claim.hand[:2] for id in listed for claim in by_packet[id]))

    allotments = []
    for packet_id, own in by_packet.items():
        packet = tx.get(packets, (packet_id,))
        if packet and expire_if_overdue(tx, packet).state == State.OPENED:
            allotments.append(_allot(tx, packet, own))
    tx.load(share_pages, {(a.packet.id, page_of(share)) for a in allotments for share in a.shares.values()})
    for allotment in allotments:
        if allotment.shares:
            _hand_out(tx, *allotment)

    untold = {(a.packet.id, user_id) for a in allotments for user_id in a.shares}
    return [_answer(tx, claim.hand, untold) for claim in claims]


def _allot(tx: Tx, packet: Packet, claims: list[Claim]) -> _Allotment:
    free = FreeShares(packet.free)
    shares: dict[str, int] = {}
    for hand, proposed in claims:
        if free and hand.user_id not in shares and not tx.get(grabs, hand[:2]) and _admits(tx, packet, hand):
            shares[hand.user_id] = free.take(proposed)
    return _Allotment(packet, shares, free)


def _hand_out(tx: Tx, packet: Packet, shares: dict[str, int], free: FreeShares) -> None:
    won = []
    for position, (user_id, share) in enumerate(shares.items(), packet.grabbed_count + 1):
        amount = amount_of(share, tx.one(share_pages, (packet.id, page_of(share))).amounts)
        won.append(tx.add(grabs, Grab(packet.id, user_id, share, amount, position, tx.now)))
        tx.emit(user_id, packet_grabbed(packet, won[-1]))
    packet = tx.put(packets, grabbed(packet, won, free, tx.now))
    if packet.state == State.SOLD_OUT:
        tx.emit(packet.funder_id, packet_closed(packet))


def _admits(tx: Tx, packet: Packet, hand: Hand) -> bool:
    return packet.admits(hand.scope_id, is_recipient=bool(packet.recipients and tx.get(recipients, hand[:2])))


def _answer(tx: Tx, hand: Hand, untold: set[tuple[str, str]]) -> Outcome[Answer]:
    """Of a new winner's copies in one batch, only the first is told that the win is new."""
    packet, key = tx.get(packets, (hand.packet_id,)), hand[:2]
    if packet is None or packet.state not in FUNDED:
        return NotFound(kind="packet", id=hand.packet_id)
    if (won := tx.get(grabs, key)) is None:
        return Answer(packet, eligible=_admits(tx, packet, hand))
    replayed = key not in untold
    untold.discard(key)
    return Answer(packet, won.amount, replayed)

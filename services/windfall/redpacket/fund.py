"""Takes a recorded packet to opened or refused.

Any number of callers and completers may do so at once: credit gives each the same verdict on the
packet's one Spend, and the first to lock the packet writes it down.
"""

import asyncio
import logging
from typing import NamedTuple

from windfall.api.credit.v1.credit_pb2 import Source
from windfall.errors import InsufficientCredit, Internal, Outcome, Refusal
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import Packet, State, opened, refused
from windfall.redpacket.domain.pages import SHARES_PER_PAGE, SharePage, paginate
from windfall.redpacket.domain.splits import cut
from windfall.redpacket.gate import Gate
from windfall.redpacket.messages import packet_opened
from windfall.redpacket.tables import packets, share_pages
from windfall.runtime import App
from windfall.store import Tx
from windfall.values import Micros, user_and_company

log = logging.getLogger(__name__)


class Paid(NamedTuple):
    packet_id: str
    pages: list[bytes]


class Unpaid(NamedTuple):
    packet_id: str
    balance: int


class Settled(NamedTuple):
    packet: Packet
    just_opened: bool = False


async def fund(app: App, packet: Packet) -> Packet:
    verdict: Paid | Unpaid
    if (balance := await charge(app, packet, packet.id)) is None:
        verdict = Paid(packet.id, await cut_into_pages(app, packet))
    else:
        verdict = Unpaid(packet.id, balance)
    packet, just_opened = await app.store.at(slot_of_packet(packet.id)).write(settle, verdict, critical=True)
    if just_opened:
        await app.singleton(Gate).fill(packet)
    return packet


async def charge(app: App, packet: Packet, funding_id: str) -> int | None:
    """None once it is paid for. Otherwise the balance that was too small, and it never will be."""
    user_id, company_id = user_and_company(packet.funder_id)
    try:
        await app.peers.credit.spend(
            request_id=f"packet:{funding_id}",
            user_id=user_id,
            company_id=company_id,
            unit=packet.unit,
            amount=packet.total,
            campaign=packet.campaign,
            source=Source(kind="packet", id=packet.id),
        )
    except InsufficientCredit as refusal:
        return int(refusal.metadata["balance"])
    except Refusal as refusal:
        # Credit remembers no other refusal, so a delayed copy could still be paid: the packet must wait.
        log.error("credit would not fund packet %s: %s", packet.id, refusal)
        raise Internal from refusal
    return None


async def cut_into_pages(app: App, packet: Packet) -> list[bytes]:
    def cutting() -> list[bytes]:
        return paginate(cut(packet.terms, app.random))

    # Cutting 100,000 shares takes long enough to stall the event loop, or everyone else in the lane.
    return await asyncio.to_thread(cutting) if packet.shares > SHARES_PER_PAGE else cutting()


def settle(tx: Tx, verdicts: list[Paid | Unpaid]) -> list[Outcome[Settled]]:
    tx.lock(packets, ((each.packet_id,) for each in verdicts))
    return tx.each(verdicts, _settle)


def _settle(tx: Tx, verdict: Paid | Unpaid) -> Settled:
    packet = tx.one(packets, (verdict.packet_id,))
    if packet.state != State.RECORDED:
        return Settled(packet)
    if isinstance(verdict, Unpaid):
        return Settled(tx.put(packets, refused(packet, verdict.balance)))
    return Settled(tx.put(packets, open_up(tx, packet, verdict.pages, tx.now)), just_opened=True)


def open_up(tx: Tx, packet: Packet, pages: list[bytes], opens_at: Micros) -> Packet:
    for number, amounts in enumerate(pages):
        tx.add(share_pages, SharePage(packet.id, number, amounts))
    packet = opened(packet, opens_at)
    tx.emit(packet.funder_id, packet_opened(packet))
    return packet

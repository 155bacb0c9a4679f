"""The saga that pays for a recorded packet, and then opens or refuses it.

Requests and recovery workers may run it at the same time. Credit gives them all the same result for the
packet's one Spend, and the first to lock the packet records that result.
"""

import asyncio
import logging
from typing import NamedTuple

from windfall.api.credit.v1.credit_pb2 import Source
from windfall.errors import InsufficientCredit, Internal, Outcome, Refusal
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.packet import Packet, PacketState, mark_opened, mark_refused
from windfall.redpacket.domain.pages import SHARES_PER_PAGE, SharePage, paginate
from windfall.redpacket.domain.splits import split_total
from windfall.redpacket.grabs.gate import GrabGate
from windfall.redpacket.packets.messages import packet_opened_message
from windfall.redpacket.packets.recipients import delete_recipients
from windfall.redpacket.tables import packets, share_pages
from windfall.rpc.expiry import parse_expiring
from windfall.runtime import App
from windfall.store import Tx, metric_label
from windfall.values import Micros, user_and_company
from windfall.values.lists import to_text

log = logging.getLogger(__name__)


class PaymentMade(NamedTuple):
    packet_id: str
    pages: list[bytes]
    expiring: str | None = None


class PaymentRefused(NamedTuple):
    packet_id: str
    balance: int


class FundingResult(NamedTuple):
    packet: Packet
    just_opened: bool = False


async def fund_packet(app: App, packet: Packet) -> Packet:
    payment = await charge_funder(app, packet, packet.id)
    if isinstance(payment, PaymentMade):
        payment = payment._replace(pages=await split_into_pages(app, packet))
    shard = app.store.at(slot_of_packet(packet.id))
    packet, just_opened = await shard.write(record_payments, payment, critical=True)
    if just_opened:
        await app.singleton(GrabGate).fill(packet)
    return packet


async def charge_funder(app: App, packet: Packet, funding_id: str) -> PaymentMade | PaymentRefused:
    """A payment has no pages yet. A refusal has the balance that was too small, and is final."""
    user_id, company_id = user_and_company(packet.funder_id)
    try:
        spent = await app.peers.credit.spend(
            request_id=f"packet:{funding_id}",
            user_id=user_id,
            company_id=company_id,
            unit=packet.unit,
            amount=packet.total,
            campaign=packet.campaign,
            source=Source(kind="packet", id=packet.id),
        )
    except InsufficientCredit as refusal:
        return PaymentRefused(packet.id, int(refusal.metadata["balance"]))
    except Refusal as refusal:
        # Credit stores no other refusal, so a delayed copy of this Spend could still succeed. The packet
        # must therefore stay recorded.
        log.error("credit would not fund packet %s: %s", packet.id, refusal)
        raise Internal from refusal
    return PaymentMade(packet.id, [], to_text(parse_expiring(spent.expiring)))


async def split_into_pages(app: App, packet: Packet) -> list[bytes]:
    def split() -> list[bytes]:
        return paginate(split_total(packet.split_spec, app.random))

    # Splitting into 100,000 shares is slow enough to stall the event loop, or a group commit.
    return await asyncio.to_thread(split) if packet.shares > SHARES_PER_PAGE else split()


@metric_label("settle")
def record_payments(tx: Tx, payments: list[PaymentMade | PaymentRefused]) -> list[Outcome[FundingResult]]:
    tx.lock(packets, ((each.packet_id,) for each in payments))
    return tx.each(payments, _record_payment)


def _record_payment(tx: Tx, payment: PaymentMade | PaymentRefused) -> FundingResult:
    packet = tx.one(packets, (payment.packet_id,))
    if packet.state != PacketState.RECORDED:
        return FundingResult(packet)
    if isinstance(payment, PaymentRefused):
        delete_recipients(tx, packet)
        return FundingResult(tx.put(packets, mark_refused(packet, payment.balance)))
    packet = packet._replace(expiring=payment.expiring)
    return FundingResult(tx.put(packets, open_packet(tx, packet, payment.pages, tx.now)), just_opened=True)


def open_packet(tx: Tx, packet: Packet, pages: list[bytes], opens_at: Micros) -> Packet:
    for number, amounts in enumerate(pages):
        tx.add(share_pages, SharePage(packet.id, number, amounts))
    packet = mark_opened(packet, opens_at)
    tx.emit(packet.funder_id, packet_opened_message(packet))
    return packet

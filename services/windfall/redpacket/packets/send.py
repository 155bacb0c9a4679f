"""Send: records a packet, funds it, and returns the opened packet or the refusal."""

from typing import NamedTuple

from windfall.concurrency import shielded
from windfall.errors import InsufficientCredit, Outcome
from windfall.redpacket.domain.ids import new_packet_id, slot_of_send
from windfall.redpacket.domain.packet import Packet, PacketState, as_first_opened
from windfall.redpacket.domain.splits import Split
from windfall.redpacket.packets.funding import fund_packet
from windfall.redpacket.tables import Receipt, Recipient, packets, receipts, recipients
from windfall.runtime import App
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.values import Micros


class PacketSpec(NamedTuple):
    """The packet's columns that a Send sets. Their order is part of the request's stored digest."""

    funder_id: str
    unit: str
    split: Split
    total: int
    shares: int
    least: int
    most: int
    greeting: str
    campaign: str
    ttl_micros: Micros
    scope_id: str


class SendCommand(NamedTuple):
    request: IdempotencyKey
    sender_id: str
    spec: PacketSpec
    recipient_ids: list[str]

    @property
    def key(self) -> Key:
        return self.sender_id, self.request.id, self.request.origin

    @property
    def user_id(self) -> str:
        return self.sender_id

    @property
    def slot(self) -> int:
        return slot_of_send(self.sender_id, self.request.id)


class SendResult(NamedTuple):
    packet: Packet
    replayed: bool


async def send_packet(app: App, command: SendCommand) -> SendResult:
    packet, replayed = await app.store.at(command.slot).write(record_packets, command)
    if packet.state == PacketState.RECORDED:
        packet = await shielded(fund_packet(app, packet))
    if packet.state == PacketState.REFUSED:
        raise InsufficientCredit(balance=packet.refused_balance, needed=packet.total)
    return SendResult(as_first_opened(packet), replayed)


@metric_label("record")
def record_packets(tx: Tx, commands: list[SendCommand]) -> list[Outcome[SendResult]]:
    """Takes no lock. If two replicas get the same request, one's insert fails and it reruns as a replay."""
    tx.load(receipts, (each.key for each in commands))
    previous = filter(None, (tx.get(receipts, each.key) for each in commands))
    tx.load(packets, [(receipt.packet_id,) for receipt in previous])
    return tx.each(commands, _record_packet)


def _record_packet(tx: Tx, command: SendCommand) -> SendResult:
    request, sender_id, spec, recipient_ids = command
    if receipt := previous_result(tx, receipts, command.key, request):
        return SendResult(tx.one(packets, (receipt.packet_id,)), replayed=True)
    packet_id = new_packet_id(command.slot, tx.random)
    tx.add(receipts, Receipt(sender_id, request.id, request.origin, request.digest, packet_id))
    for user_id in recipient_ids:
        tx.add(recipients, Recipient(packet_id, user_id))
    packet = Packet(
        packet_id,
        sender_id,
        recipients=len(recipient_ids),
        rain_id="",
        created_at=tx.now,
        tried_at=tx.now,
        **spec._asdict(),
    )
    return SendResult(tx.add(packets, packet), replayed=False)

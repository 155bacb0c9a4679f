"""Send: records a packet, funds it, and returns the opened packet or the refusal."""

from typing import NamedTuple

from windfall.concurrency import shielded
from windfall.errors import InsufficientCredit, Outcome
from windfall.redpacket.domain.ids import new_packet_id, slot_of_send
from windfall.redpacket.domain.packet import Packet, PacketState, as_first_opened
from windfall.redpacket.domain.splits import Split
from windfall.redpacket.packets.funding import fund_packet
from windfall.redpacket.tables import Recipient, SendRecord, frozen_users, packets, recipients, send_records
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
    idempotency_key: IdempotencyKey
    sender_id: str
    spec: PacketSpec
    recipient_ids: list[str]

    @property
    def key(self) -> Key:
        return self.sender_id, self.idempotency_key.id, self.idempotency_key.origin

    @property
    def user_id(self) -> str:
        return self.sender_id

    @property
    def slot(self) -> int:
        return slot_of_send(self.sender_id, self.idempotency_key.id)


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
    with tx.in_one_statement():
        tx.load(send_records, (each.key for each in commands))
        frozen_users.load(tx, (user for each in commands for user in (each.sender_id, each.spec.funder_id)))
    previous = filter(None, (tx.get(send_records, each.key) for each in commands))
    tx.load(packets, [(record.packet_id,) for record in previous])
    return tx.each(commands, _record_packet)


def _record_packet(tx: Tx, command: SendCommand) -> SendResult:
    idempotency_key, sender_id, spec, recipient_ids = command
    if record := previous_result(tx, send_records, command.key, idempotency_key):
        return SendResult(tx.one(packets, (record.packet_id,)), replayed=True)
    for user_id in (sender_id, spec.funder_id):
        frozen_users.refuse_if_frozen(tx, user_id)
    packet_id = new_packet_id(command.slot, tx.random)
    tx.add(
        send_records,
        SendRecord(sender_id, idempotency_key.id, idempotency_key.origin, idempotency_key.digest, packet_id),
    )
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

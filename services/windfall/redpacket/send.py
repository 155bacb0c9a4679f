"""Send records a packet, has it funded, and answers as that ended."""

from typing import NamedTuple

from windfall.concurrency import shielded
from windfall.errors import InsufficientCredit, Outcome
from windfall.redpacket.domain.ids import new_packet_id, slot_of_send
from windfall.redpacket.domain.packet import Packet, State, as_first_opened
from windfall.redpacket.domain.splits import Split
from windfall.redpacket.fund import fund
from windfall.redpacket.tables import Receipt, Recipient, packets, receipts, recipients
from windfall.runtime import App
from windfall.store import IdempotencyKey, Key, Tx, previous_result
from windfall.values import Micros


class Terms(NamedTuple):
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


class Send(NamedTuple):
    request: IdempotencyKey
    sender_id: str
    terms: Terms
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


class Sent(NamedTuple):
    packet: Packet
    replayed: bool


async def send(app: App, command: Send) -> Sent:
    packet, replayed = await app.store.at(command.slot).write(record, command)
    if packet.state == State.RECORDED:
        packet = await shielded(fund(app, packet))
    if packet.state == State.REFUSED:
        raise InsufficientCredit(balance=packet.refused_balance, needed=packet.total)
    return Sent(as_first_opened(packet), replayed)


def record(tx: Tx, commands: list[Send]) -> list[Outcome[Sent]]:
    """Takes no lock: of twins on two replicas, one fails to insert its receipt, and reruns as a replay."""
    tx.load(receipts, (each.key for each in commands))
    known = filter(None, (tx.get(receipts, each.key) for each in commands))
    tx.load(packets, [(receipt.packet_id,) for receipt in known])
    return tx.each(commands, _record)


def _record(tx: Tx, command: Send) -> Sent:
    request, sender_id, terms, recipient_ids = command
    if receipt := previous_result(tx, receipts, command.key, request):
        return Sent(tx.one(packets, (receipt.packet_id,)), replayed=True)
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
        **terms._asdict(),
    )
    return Sent(tx.add(packets, packet), replayed=False)

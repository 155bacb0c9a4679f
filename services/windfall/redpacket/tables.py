"""The red packet service's tables.

All of a packet's rows share its slot. A writer locks the packet's row before it changes any of them, and
locks a rain's definition before it changes the rain's funding.
"""

from typing import NamedTuple

from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.redpacket.domain.ids import slot_of_packet, slot_of_send
from windfall.redpacket.domain.packet import Grab, Packet
from windfall.redpacket.domain.pages import SharePage
from windfall.redpacket.domain.rain import Funding
from windfall.store import Key, Schema
from windfall.store.catalog import Catalog
from windfall.store.freezes import FrozenUsers


class SendRecord(NamedTuple):
    """The packet that a Send request made."""

    sender_id: str
    request_id: str
    origin: str
    digest: int
    packet_id: str


class Recipient(NamedTuple):
    packet_id: str
    user_id: str


class PackedRecipients(NamedTuple):
    """Takes the place of a finished packet's many `Recipient` rows."""

    packet_id: str
    digests: bytes


def _by_request(key: Key) -> int:
    return slot_of_send(key[0], key[1])


def _by_packet(key: Key) -> int:
    return slot_of_packet(key[0])


schema = Schema("windfall.redpacket")

rains = Catalog(schema, "rains", Rain)
fundings = schema.catalog("fundings", Funding, key=("rain_id",), indexes=[("tried_at",)])
send_records = schema.split(
    "receipts",
    SendRecord,
    key=("sender_id", "request_id", "origin"),
    indexes=[("packet_id",)],
    route=_by_request,
)
packets = schema.split(
    "packets",
    Packet,
    key=("id",),
    text=("greeting", "expiring"),
    indexes=[("tried_at",), ("state", "expires_at"), ("closed_at",), ("created_at",)],
    route=_by_packet,
)
recipients = schema.split("recipients", Recipient, key=Recipient._fields, route=_by_packet)
packed_recipients = schema.split("packed_recipients", PackedRecipients, key=("packet_id",), route=_by_packet)
share_pages = schema.split("share_pages", SharePage, key=("packet_id", "number"), route=_by_packet)
grabs = schema.split(
    "grabs",
    Grab,
    key=("packet_id", "user_id"),
    unique=[("packet_id", "share"), ("packet_id", "position")],
    indexes=[("grabbed_at",)],
    route=_by_packet,
)
frozen_users = FrozenUsers(schema, in_every_database=True)  # a grab is stored with its packet

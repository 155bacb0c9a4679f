"""A packet's id: its slot in three hex digits, then 128 random bits. The id alone finds the row."""

import re
from random import Random

from windfall.sharding import slot_of
from windfall.values import new_id

_PACKET_ID = re.compile(r"[0-3][0-9a-f]{34}")


def slot_of_send(sender_id: str, request_id: str) -> int:
    """A retry finds its packet, and a busy sender's packets spread over every shard."""
    return slot_of(f"{sender_id}\n{request_id}")


def new_packet_id(slot: int, random: Random) -> str:
    return f"{slot:03x}{new_id(random)}"


def could_be_packet_id(text: str) -> bool:
    return _PACKET_ID.fullmatch(text) is not None


def slot_of_packet(packet_id: str) -> int:
    return int(packet_id[:3], 16)

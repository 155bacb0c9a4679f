"""A packet's id: its slot in three hex digits, then 128 random bits. The id alone finds the row."""

import re
from random import Random

_PACKET_ID = re.compile(r"[0-3][0-9a-f]{34}")


def new_packet_id(slot: int, random: Random) -> str:
    return f"{slot:03x}{random.getrandbits(128):032x}"


def could_be_packet_id(text: str) -> bool:
    return _PACKET_ID.fullmatch(text) is not None


def slot_of_packet(packet_id: str) -> int:
    return int(packet_id[:3], 16)

"""Where a key's rows live: key → slot → database and table."""

import zlib
from dataclasses import dataclass

SLOTS = 1024


def slot_of(key: str) -> int:
    return zlib.crc32(key.encode()) % SLOTS


@dataclass(frozen=True)
class Topology:
    """Each database holds an even range of slots, and splits its growing tables by slot."""

    databases: int
    tables: int

    def database(self, slot: int) -> int:
        return slot * self.databases // SLOTS

    def table(self, slot: int) -> int:
        return slot % self.tables

    def __str__(self) -> str:
        return f"{self.databases} databases × {self.tables} tables"


def split_name(name: str, index: int) -> str:
    return f"{name}_{index:03}"

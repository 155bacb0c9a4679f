"""Shares' amounts, packed in small pages that never change, so that a batch reads only those it needs."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

SHARES_PER_PAGE = 512  # 4 KiB, which InnoDB keeps inside the row
_AMOUNT = struct.Struct("<q")


class SharePage(NamedTuple):
    packet_id: str
    number: int
    amounts: bytes


def paginate(amounts: Sequence[int]) -> list[bytes]:
    return [
        b"".join(map(_AMOUNT.pack, amounts[start : start + SHARES_PER_PAGE]))
        for start in range(0, len(amounts), SHARES_PER_PAGE)
    ]


def page_of(share: int) -> int:
    return share // SHARES_PER_PAGE


def shares_on(number: int, page: bytes) -> dict[int, int]:
    """Each share's amount."""
    return dict(enumerate((amount for (amount,) in _AMOUNT.iter_unpack(page)), number * SHARES_PER_PAGE))


def amount_of(share: int, page: bytes) -> int:
    amount: int = _AMOUNT.unpack_from(page, share % SHARES_PER_PAGE * _AMOUNT.size)[0]
    return amount

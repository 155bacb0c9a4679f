"""Shortfalls: what a reversal could not take from a balance, and which later credit pays it."""

from collections.abc import Iterable
from typing import NamedTuple

from windfall.values import Micros


class ShortfallSpec(NamedTuple):
    reversed_at: Micros
    from_earnings: bool


class Shortfall(NamedTuple):
    user_id: str
    unit: str
    id: str
    source_kind: str
    source_id: str
    campaign: str
    due: int  # all that the reversal asked for
    unpaid: int
    entries_before: int  # how many entries the account had. Unlike a time, it orders Spends and reversals.
    reversed_at: Micros
    from_earnings: bool
    waived: int = 0  # the part of `due` that had expired

    def is_paid_by(self, spend_number: int) -> bool:
        """Whether credit that left by this entry was away at the reversal. 0 stands for new earnings."""
        return self.from_earnings or 0 < spend_number <= self.entries_before


def allocate(shortfalls: Iterable[Shortfall], amount: int, spend_number: int) -> list[tuple[Shortfall, int]]:
    """What arriving credit pays of each shortfall.

    The oldest comes first, because credit that was away at its reversal was away at the later ones too.
    """
    payments = []
    for shortfall in sorted(shortfalls, key=lambda each: (each.entries_before, each.reversed_at, each.id)):
        if shortfall.is_paid_by(spend_number) and (paid := min(amount, shortfall.unpaid)):
            payments.append((shortfall, paid))
            amount -= paid
    return payments

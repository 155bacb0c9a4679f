"""What can be won."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Prize:
    """An award's place in a version. How much stock it has is kept outside, and can change."""

    id: str
    award_id: str
    weight: int = 0
    limited: bool = False
    tree: int | None = None  # its place among the plan's trees; with none, it is won whenever it is picked


@dataclass(frozen=True, slots=True)
class Payout:
    """The least and the most that a credit award pays."""

    least: int
    most: int
    unit: str


NOTHING = Prize("windfall.nothing", "windfall.nothing")
"""What a draw wins past its budget, if the strategy has nothing else that it can give."""

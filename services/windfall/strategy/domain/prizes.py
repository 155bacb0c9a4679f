"""What can be won."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Prize:
    """An award's place in a version. How much stock it has is kept outside, and can change."""

    id: str
    award_id: str
    weight: int = 0
    limited: bool = False
    unlock_after: int = 0


@dataclass(frozen=True, slots=True)
class Payout:
    """The least and the most that a credit award pays."""

    least: int
    most: int

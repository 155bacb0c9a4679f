"""Draws that pick among a few prizes only."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from windfall.strategy.domain.odds import Odds
from windfall.strategy.domain.prizes import Prize

When = Literal["at", "every", "from_draw"]


@dataclass(frozen=True, slots=True)
class Milestone:
    number: int
    award_ids: tuple[str, ...]
    when: When = "at"

    @property
    def precedence(self) -> tuple[int, int]:
        """Of several on one draw, the one that falls least often goes first."""
        return get_args(When).index(self.when), -self.number

    def falls_on(self, draw_number: int) -> bool:
        if self.when == "at":
            return draw_number == self.number
        return draw_number % self.number == 0 if self.when == "every" else draw_number >= self.number


def odds_among(award_ids: Collection[str], prizes: Sequence[Prize]) -> Odds[Prize]:
    """The awards' prizes by their weights; evenly if they are all prizes that no ordinary draw gives."""
    among = [prize for prize in prizes if prize.award_id in award_ids]
    weighty = [prize for prize in among if prize.weight]
    return Odds(weighty or among, [prize.weight or 1 for prize in weighty or among])

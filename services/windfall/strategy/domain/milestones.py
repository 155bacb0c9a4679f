"""Draws that pick among a few prizes only."""

from collections.abc import Sequence
from dataclasses import dataclass

from windfall.strategy.domain.odds import Odds
from windfall.strategy.domain.prizes import Prize


@dataclass(frozen=True, slots=True)
class Milestone:
    at: int
    award_ids: tuple[str, ...]

    def falls_on(self, draw_number: int) -> bool:
        return draw_number == self.at

    def odds(self, prizes: Sequence[Prize]) -> Odds[Prize]:
        """Its prizes by their weights; evenly if they are all prizes that no ordinary draw gives."""
        among = [prize for prize in prizes if prize.award_id in self.award_ids]
        weights = [prize.weight for prize in among]
        return Odds(among, weights if any(weights) else [1] * len(among))

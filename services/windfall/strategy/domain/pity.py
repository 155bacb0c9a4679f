"""Guarantees against a dry spell: a user's draws since they last won one of some awards."""

from dataclasses import dataclass

from windfall.strategy.domain.draws import Draw, RuleState
from windfall.strategy.domain.rolls import roll


@dataclass(frozen=True, slots=True)
class Pity:
    """From `soft_from`, pity takes `rise` more draws in `out_of` each time. The ordinary odds still give
    the awards in the draws that it leaves, so `rise / out_of` is the step over the rate of all else."""

    id: str
    award_ids: tuple[str, ...]
    within: int = 0
    soft_from: int = 0
    soft_step: str = ""
    rise: int = 0
    out_of: int = 1

    @property
    def counter(self) -> str:
        return f"dry:{self.id}"

    @property
    def certain_at(self) -> int:
        climbed = self.soft_from - 1 - self.out_of // -self.rise if self.soft_from else self.within
        return min(self.within or climbed, climbed)

    def dry_draws(self, state: RuleState) -> int:
        return state.get(self.counter, 0)

    def is_due(self, seed: bytes, draw: Draw) -> bool:
        number = self.dry_draws(draw.state) + 1
        if 0 < self.within <= number:
            return True
        if not 0 < self.soft_from <= number:
            return False
        return roll(seed, f"pity:{self.id}", draw, self.out_of) < self.rise * (number - self.soft_from + 1)

from dataclasses import dataclass
from typing import Literal

from windfall.strategy.domain.prizes import Prize
from windfall.strategy.domain.rules.trial import Trial


@dataclass(frozen=True, slots=True)
class FixedAward:
    """Puts its own prize in the candidate's place, and always passes."""

    prize: Prize
    kind: Literal["fixed_award"] = "fixed_award"

    def passes(self, trial: Trial) -> bool:
        trial.prize = self.prize
        return True

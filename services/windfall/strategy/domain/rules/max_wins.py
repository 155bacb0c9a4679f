from dataclasses import dataclass
from typing import Literal

from windfall.strategy.domain.rules.trial import Trial


def wins_counter(award_id: str) -> str:
    return f"won:{award_id}"


@dataclass(frozen=True, slots=True)
class MaxWins:
    """Passes while the user has won the prize's award fewer than `most` times."""

    most: int
    kind: Literal["max_wins"] = "max_wins"

    def passes(self, trial: Trial) -> bool:
        return trial.draw.state.get(wins_counter(trial.prize.award_id), 0) < self.most

from dataclasses import dataclass
from typing import Literal

from windfall.strategy.domain.rules.trial import Trial


@dataclass(frozen=True, slots=True)
class Stock:
    """Passes while the prize can be had. It only looks, so a later rule may still turn the prize down."""

    kind: Literal["stock"] = "stock"

    def passes(self, trial: Trial) -> bool:
        return not trial.prize.limited or trial.in_stock(trial.prize.award_id)

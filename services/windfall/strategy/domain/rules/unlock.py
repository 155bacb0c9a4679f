from dataclasses import dataclass
from typing import Literal

from windfall.strategy.domain.draws import Picker
from windfall.strategy.domain.rules.trial import Trial


@dataclass(frozen=True, slots=True)
class Unlock:
    """Passes once the user has finished enough draws that day. Only ordinary draws have to wait."""

    after: int
    kind: Literal["unlock"] = "unlock"

    def passes(self, trial: Trial) -> bool:
        return trial.picker is not Picker.ODDS or trial.draw.earlier_today >= self.after

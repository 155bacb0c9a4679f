"""The kinds of node in a rule tree. A kind is a frozen dataclass with `passes(trial)`, listed in `Rule`.

Its fields are stored with each version that uses it, and its `kind` tells it from the others.
"""

from windfall.strategy.domain.rules.fixed import FixedAward
from windfall.strategy.domain.rules.max_wins import MaxWins
from windfall.strategy.domain.rules.stock import Stock
from windfall.strategy.domain.rules.trial import Trial
from windfall.strategy.domain.rules.unlock import Unlock

Rule = Unlock | Stock | MaxWins | FixedAward

__all__ = ["FixedAward", "MaxWins", "Rule", "Stock", "Trial", "Unlock"]

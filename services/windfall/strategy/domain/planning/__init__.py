"""Building a plan from a strategy's spec, and refusing whatever could not be honoured at draw time."""

from windfall.strategy.domain.planning.plan import build_plan
from windfall.strategy.domain.planning.specs import NodeSpec, PitySpec, PrizeSpec, StrategySpec

__all__ = ["NodeSpec", "PitySpec", "PrizeSpec", "StrategySpec", "build_plan"]

"""From what an operator writes to a plan, refusing whatever could not be honoured at draw time."""

from windfall.strategy.domain.design.planning import draw_up
from windfall.strategy.domain.design.written import Design, Guarantee, Offer, Step

__all__ = ["Design", "Guarantee", "Offer", "Step", "draw_up"]

"""A candidate on its way through a rule tree."""

from dataclasses import dataclass

from windfall.strategy.domain.draws import Draw, InStock, Picker
from windfall.strategy.domain.prizes import Prize


@dataclass(slots=True)
class Trial:
    """What a rule sees. The draw wins whatever `prize` is when the tree ends."""

    draw: Draw
    picker: Picker
    prize: Prize
    in_stock: InStock

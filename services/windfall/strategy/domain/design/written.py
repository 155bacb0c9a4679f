"""A strategy as it was written. An id is empty where none was named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from windfall.errors import InvalidArgument
from windfall.strategy.domain.milestones import Milestone
from windfall.strategy.domain.rates import Chance
from windfall.strategy.domain.release import Release, Supply
from windfall.strategy.domain.rules import Rule

MAX_PRIZES = 1_000
MAX_MILESTONES = 100
MAX_PITY = 10
MAX_TREES = 20
MAX_NODES = 50
MAX_STOCK = 10**15
MAX_COUNT = 1_000_000  # of draws in a day or a dry spell, and of wins
MAX_DRAW_NUMBER = 10**15


@dataclass(frozen=True, slots=True)
class Offer:
    """A prize."""

    id: str
    award_id: str
    chance: Chance
    stock: int | None = None
    unlock_after: int = 0
    tree_id: str = ""
    release: Release | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """A node of a tree."""

    name: str
    rule: Rule | str  # text is the id of a fixed award
    on_pass: str = ""
    on_fail: str = ""


@dataclass(frozen=True, slots=True)
class Guarantee:
    """Pity."""

    id: str
    award_ids: tuple[str, ...]
    within: int = 0
    soft_from: int = 0
    soft_step: str = ""


@dataclass(frozen=True, slots=True)
class Design:
    offers: Sequence[Offer]
    milestones: Sequence[Milestone] = ()
    fallback_award_id: str = ""
    blacklist_award_id: str = ""
    pity: Sequence[Guarantee] = ()
    trees: Mapping[str, Sequence[Step]] = field(default_factory=dict)

    @property
    def supplies(self) -> dict[str, Supply | None]:
        """By award. None is no limit."""
        return {o.award_id: None if o.stock is None else Supply(o.stock, o.release) for o in self.offers}


def refuse(field: str, problem: str) -> InvalidArgument:
    return InvalidArgument(field=f"strategy.{field}", problem=problem)

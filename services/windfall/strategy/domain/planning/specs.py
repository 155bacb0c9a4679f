"""A strategy as the operator wrote it, and its limits. An id is empty where none was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from windfall.errors import InvalidArgument
from windfall.raffle.domain.guarantees import Milestone
from windfall.raffle.domain.rates import Chance
from windfall.raffle.domain.release import Release, Supply
from windfall.raffle.domain.rules import Rule

MAX_PRIZES = 1_000
MAX_MILESTONES = 100
MAX_PITY = 10
MAX_TREES = 20
MAX_NODES = 50
MAX_STOCK = 10**15


@dataclass(frozen=True, slots=True)
class PrizeSpec:
    id: str
    award_id: str
    chance: Chance
    stock: int | None = None
    unlock_after: int = 0
    tree_id: str = ""
    release: Release | None = None


@dataclass(frozen=True, slots=True)
class NodeSpec:
    name: str
    rule: Rule
    on_pass: str = ""
    on_fail: str = ""


@dataclass(frozen=True, slots=True)
class PitySpec:
    id: str
    award_ids: tuple[str, ...]
    within: int = 0
    soft_from: int = 0
    soft_step: str = ""


@dataclass(frozen=True, slots=True)
class StrategySpec:
    prizes: Sequence[PrizeSpec]
    milestones: Sequence[Milestone] = ()
    fallback_award_id: str = ""
    blacklist_award_id: str = ""
    pity: Sequence[PitySpec] = ()
    trees: Mapping[str, Sequence[NodeSpec]] = field(default_factory=dict)

    @property
    def supplies(self) -> dict[str, Supply | None]:
        """By award id. None means no limit."""
        return {p.award_id: None if p.stock is None else Supply(p.stock, p.release) for p in self.prizes}


def invalid(field: str, problem: str) -> InvalidArgument:
    return InvalidArgument(field=f"strategy.{field}", problem=problem)

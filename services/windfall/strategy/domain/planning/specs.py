"""A strategy as the operator wrote it, and its limits. An id is empty where none was given."""

from collections.abc import Iterable, Mapping, Sequence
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
    stock_id: str = ""

    @property
    def is_limited(self) -> bool:
        return self.stock is not None or bool(self.stock_id)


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
    featured: tuple[str, ...] = ()
    also_reset_by: tuple[str, ...] = ()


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

    @property
    def stock_ids(self) -> dict[str, str]:
        """By award id, for those that draw on a shared stock."""
        return {prize.award_id: prize.stock_id for prize in self.prizes if prize.stock_id}


def invalid(field: str, problem: str) -> InvalidArgument:
    return InvalidArgument(field=f"strategy.{field}", problem=problem)


def check_among(award_ids: Sequence[str], allowed: Iterable[str], field: str, otherwise: str) -> None:
    """Each must be allowed, and named once."""
    unused = set(allowed)
    for index, award_id in enumerate(award_ids):
        if award_id not in unused:
            problem = "is named twice" if award_id in award_ids[:index] else otherwise
            raise invalid(f"{field}[{index}]", f"{award_id!r} {problem}")
        unused.remove(award_id)

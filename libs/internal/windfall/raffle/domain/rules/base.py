"""What every kind of rule provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self, TypeVar

from windfall.raffle.domain.draws import Availability, Draw, InStock, Picker, Prize
from windfall.raffle.domain.win_counts import wins_of
from windfall.values.periods import CapPeriod

T = TypeVar("T")


class NodeFields(Protocol):
    """The part of `windfall.rpc.Fields` that rules use. The domain can't import it, as it needs protobuf."""

    message: Any

    def id(self, name: str, /) -> str: ...
    def ids(self, name: str, /, *, max_items: int) -> list[str]: ...
    def choice(self, name: str, choices: Mapping[Any, T], /) -> T: ...
    def number(self, name: str, minimum: int, maximum: int, /) -> int: ...
    def nested(self, name: str, /) -> "NodeFields": ...
    def invalid(self, name: str, problem: str, /) -> Exception: ...


@dataclass(slots=True)
class RuleContext:
    """What a rule may look at. The draw wins whatever `prize` is when the tree ends."""

    draw: Draw
    picker: Picker
    prize: Prize  # only FixedAwardRule may replace it, since the check against overselling relies on that
    in_stock: InStock

    def wins(self, award_id: str, period: CapPeriod = CapPeriod.EVER) -> int:
        """How often the user has won an award. A rule that uses this says so in `wins_read`."""
        return wins_of(self.draw.state, award_id, period, self.draw.day)


class BaseRule(ABC):
    """A subclass is a frozen dataclass, and its fields are its stored form in a version's plan.

    The last field is `kind`, a Literal that no other rule uses. Released fields are never renamed.
    """

    __slots__ = ()

    node_field: ClassVar[str]
    """Its field in the `rule` oneof of the `Node` proto."""
    option_fields: ClassVar[tuple[str, ...]] = ()
    """The other fields of `Node` that only this kind of rule may set."""
    cause: ClassVar[Availability] = Availability.RULED_OUT
    """What a user is told when this rule keeps a prize from them."""

    @classmethod
    @abstractmethod
    def parse(cls, node: NodeFields) -> Self:
        """Read and check the rule's field of a `Node` message."""

    @abstractmethod
    def passes(self, context: RuleContext) -> bool:
        """It must depend on the context alone, so that a retry and `windfall verify` get the same answer."""

    def wins_read(self, prize: Prize) -> Iterable[tuple[str, CapPeriod]]:
        """The counts that it reads when it judges this prize. No others are kept."""
        return ()

"""The rule that limits how often one user can win an award, or any of several."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from windfall.raffle.domain.draws import MAX_COUNT, Availability, Prize
from windfall.raffle.domain.rules.base import BaseRule, NodeFields, RuleContext
from windfall.values.periods import CapPeriod

MAX_AMONG = 100
_PERIODS = dict(enumerate((None, CapPeriod.DAY, CapPeriod.WEEK, CapPeriod.MONTH)))  # by WinPeriod's numbers


@dataclass(frozen=True, slots=True)
class MaxWinsRule(BaseRule):
    """Passes while the user has won the prize's award, or those `among`, fewer than `most` times."""

    node_field = "max_wins"
    option_fields = ("among_award_ids", "period")
    cause = Availability.CAPPED

    most: int  # stored plans have this name
    among: tuple[str, ...] = ()
    per: CapPeriod | None = None
    kind: Literal["max_wins"] = "max_wins"

    @classmethod
    def parse(cls, node: NodeFields) -> Self:
        among = tuple(node.ids("among_award_ids", max_items=MAX_AMONG))
        return cls(node.number(cls.node_field, 1, MAX_COUNT), among, node.choice("period", _PERIODS))

    def passes(self, context: RuleContext) -> bool:
        return sum(context.wins(*count) for count in self.wins_read(context.prize)) < self.most

    def wins_read(self, prize: Prize) -> Iterable[tuple[str, CapPeriod]]:
        return [(award_id, self.per or CapPeriod.EVER) for award_id in self.among or (prize.award_id,)]

"""Milestones and pity: the two kinds of draw that pick among a few prizes only."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from windfall.raffle.domain.draws import Draw, Prize, RuleState
from windfall.raffle.domain.odds import Odds, roll

When = Literal["at", "every", "from_draw"]


@dataclass(frozen=True, slots=True)
class Milestone:
    """Guarantees one of its awards on certain draw numbers."""

    number: int
    award_ids: tuple[str, ...]
    when: When = "at"

    @property
    def precedence(self) -> tuple[int, int]:
        """When several milestones are due on one draw, the one that is due least often goes first."""
        return get_args(When).index(self.when), -self.number

    def is_due(self, draw_number: int) -> bool:
        if self.when == "at":
            return draw_number == self.number
        return draw_number % self.number == 0 if self.when == "every" else draw_number >= self.number

    def draws_to_go(self, next_number: int) -> int:
        """How many draws it takes to reach it, counting the next one and its own. 0 if it has passed."""
        if self.when == "every":
            return -next_number % self.number + 1
        return max(self.number - next_number + 1, int(self.when == "from_draw"))


@dataclass(frozen=True, slots=True)
class Pity:
    """Guarantees one of its awards to a user who has gone too many draws without winning any of them.

    Hard pity is certain at draw `within`. Soft pity starts at draw `soft_from`, and its chance grows by
    `rise / out_of` with each draw. The ordinary odds can still give the awards when pity is not due, so
    `rise / out_of` is `soft_step` divided by the total rate of the other prizes.
    """

    id: str
    award_ids: tuple[str, ...]
    within: int = 0
    soft_from: int = 0
    soft_step: str = ""
    rise: int = 0
    out_of: int = 1
    featured: tuple[str, ...] = ()  # after a win of another of its awards, the next is one of these
    also_reset_by: tuple[str, ...] = ()  # better awards, which it gives way to

    @property
    def counter(self) -> str:
        """The key in the rule state that counts the draws since a win."""
        return f"dry:{self.id}"

    @property
    def certain_at(self) -> int:
        """The draw, counted from the last win, on which it is certain to be due."""
        soft_certain_at = self.soft_from - 1 - self.out_of // -self.rise if self.soft_from else self.within
        return min(self.within or soft_certain_at, soft_certain_at)

    def draws_since_win(self, state: RuleState) -> int:
        return state.get(self.counter, 0)

    def owes_featured(self, state: RuleState) -> bool:
        return f"owed:{self.id}" in state

    def count_draw(self, counters: dict[str, int], award_id: str) -> None:
        is_own = award_id in self.award_ids
        is_reset = is_own or award_id in self.also_reset_by
        counters[self.counter] = 0 if is_reset else self.draws_since_win(counters) + 1
        if award_id in self.featured:
            counters.pop(f"owed:{self.id}", None)
        elif is_own and self.featured:
            counters[f"owed:{self.id}"] = 1

    def gives_way_to(self, other: "Pity") -> bool:
        return set(other.award_ids).issubset(self.also_reset_by)

    def chance(self, state: RuleState) -> Fraction:
        """The chance that it is due on the next draw."""
        return Fraction(self._due_rolls(state), self.out_of)

    def is_due(self, seed: bytes, draw: Draw) -> bool:
        due_rolls = self._due_rolls(draw.state)
        return due_rolls > 0 and roll(seed, f"pity:{self.id}", draw, self.out_of) < due_rolls

    def _due_rolls(self, state: RuleState) -> int:
        """How many of the `out_of` rolls make it due."""
        number = self.draws_since_win(state) + 1
        if 0 < self.within <= number:
            return self.out_of
        return (
            min(self.rise * (number - self.soft_from + 1), self.out_of) if 0 < self.soft_from <= number else 0
        )


def odds_among(award_ids: Collection[str], prizes: Sequence[Prize]) -> Odds[Prize]:
    """The odds among these awards' prizes: by their weights, or even if every weight is 0."""
    eligible = [prize for prize in prizes if prize.award_id in award_ids]
    choices = [prize for prize in eligible if prize.weight] or eligible
    return Odds(choices, [prize.weight or 1 for prize in choices])

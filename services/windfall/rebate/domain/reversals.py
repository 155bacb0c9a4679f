"""Reversing a reported behaviour, in whole or in part, before or after its report arrives."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple, Self

from windfall.errors import LimitExceeded
from windfall.rebate.domain.caps import Usage
from windfall.rebate.domain.orders import Reward
from windfall.values import MAX_AMOUNT, Micros
from windfall.values.periods import CapPeriod
from windfall.values.win_ids import REWARDED


class ReversalTotal(NamedTuple):
    """A row of `undone`: the sum of all the reversals of one report."""

    user_id: str
    origin: str
    report_id: str
    amount: int = 0
    whole: bool = False

    def add_reversal(self, amount: int | None, reported: int | None) -> Self:
        if amount is None:
            return self._replace(whole=True)
        limit = MAX_AMOUNT if reported is None else reported
        if self.whole or self.amount + amount > limit:
            raise LimitExceeded(what=f"the reversals of {self.report_id!r}", limit=limit)
        return self._replace(amount=self.amount + amount)

    def remaining_amount(self, reported: int) -> int | None:
        """None if the behaviour is wholly reversed. That differs from an amount of 0, which can earn."""
        return None if self.whole or (self.amount and self.amount >= reported) else reported - self.amount


class Reversal(NamedTuple):
    user_id: str
    origin: str
    request_id: str
    digest: int
    id: str
    order_id: str  # empty if it came before its report
    takebacks: int
    created_at: Micros


class Takeback(NamedTuple):
    user_id: str
    reversal_id: str
    place: int
    order_id: str
    reward_place: int
    campaign: str
    sku_id: str
    unit: str  # empty for any award, as the void of its win accounts for the credit
    due: int  # of the reward's amount
    created_at: Micros
    tried_at: Micros | None  # None once it is settled
    recovered: int = 0  # credit, draws or wins, as is the shortfall
    shortfall: int = 0

    @property
    def id(self) -> str:
        return f"{self.reversal_id}-{self.place}"

    @property
    def reward_id(self) -> str:
        return f"{self.order_id}-{self.reward_place}"

    @property
    def win_id(self) -> str:
        """Empty unless its reward is an award."""
        return "" if self.sku_id or self.unit else REWARDED + self.reward_id

    def after_paying(self, paid: int) -> Self:
        """How it stands once credit has paid this much of its shortfall. The stored row never changes."""
        return self._replace(recovered=self.recovered + paid, shortfall=self.shortfall - paid)


def usage_freed(rewards: list[Reward], day: date, before: int | None, after: int | None) -> list[Usage]:
    """What an order stops using of its user's caps, when its remaining amount falls from before to after."""
    freed: Counter[tuple[str, str, str, str]] = Counter()

    def keys(reward: Reward, periods: str, unit: str) -> Iterable[tuple[str, str, str, str]]:
        return (
            (reward.user_id, reward.rebate_id, CapPeriod(each).span(day), unit) for each in periods.split()
        )

    def times_used(remaining: int | None) -> set[tuple[str, str, str, str]]:
        """An order counts as one time for as long as the user keeps any reward of that rebate."""
        kept = (reward for reward in rewards if reward.amount_kept(remaining))
        return {key for reward in kept for key in keys(reward, reward.times_periods, "")}

    freed.update(times_used(before) - times_used(after))
    for reward in rewards:
        for key in keys(reward, reward.credit_periods, reward.unit):
            freed[key] += reward.amount_kept(before) - reward.amount_kept(after)
    return [Usage(*key, amount) for key, amount in freed.items() if amount]

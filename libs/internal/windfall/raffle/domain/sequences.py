"""Deciding a user's consecutive draws against shared stock, so that every retry agrees on what was taken.

A decision that depends on stock or a budget is stored, and a retry reads it back. Two attempts can run at
once, as when a caller stalls and the recovery worker takes over, and the blacklist can change between them.
So a sequence that *would* depend on stock is stored even if its user is blacklisted, and its first stored
decision fixes whether the user counts as blacklisted for the whole sequence.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from windfall.raffle.domain.decide import decide, next_state
from windfall.raffle.domain.draws import Decision, Draw, Picker, RuleState
from windfall.raffle.domain.versions import Version

StockLeft = Callable[[str], int | None]
"""How many of an award can be won now. None if the limit has been lifted since the version was made."""

CanPay = Callable[[str, int], bool]
"""Whether the budget has this much of a unit."""


class DrawSequence(NamedTuple):
    """Consecutive draws by one user on one day."""

    version: Version
    first_draw: Draw
    draw_ids: Sequence[str]
    budgeted: bool = False
    stock_of: Callable[[str], object] = str  # gives the same for the awards that share one stock

    def with_blacklisted(self, blacklisted: bool) -> "DrawSequence":
        return self._replace(first_draw=self.first_draw._replace(blacklisted=blacklisted))


class SequenceResult(NamedTuple):
    decisions: list[Decision]
    state: RuleState
    to_store: dict[str, Decision]
    """By draw id: the decisions that must be stored, and are not stored yet."""


def _unlimited_stock(award_id: str) -> None:
    return None


def _unlimited_budget(unit: str, amount: int) -> bool:
    return True


def decide_without_stock(sequence: DrawSequence) -> SequenceResult | None:
    """The result, or None if stock or a budget could affect it, whether or not the user is blacklisted."""
    version, blacklisted = sequence.version, sequence.first_draw.blacklisted
    if sequence.budgeted and (prize := version.plan.blacklist_prize) and prize.award_id in version.payouts:
        return None
    result = _decide_each(sequence.with_blacklisted(False) if blacklisted else sequence, {})
    if result.to_store:
        return None
    return _decide_each(sequence, {}) if blacklisted else result


def decide_with_stock(
    sequence: DrawSequence,
    stored: Mapping[str, Decision],
    stock_left: StockLeft,
    can_pay: CanPay = _unlimited_budget,
) -> SequenceResult:
    """The result, reusing the stored decisions. The caller takes and pays for what `to_store` wins."""
    if previous := next((stored[draw_id] for draw_id in sequence.draw_ids if draw_id in stored), None):
        was_blacklisted = previous.picker is Picker.BLACKLIST
        return _decide_each(sequence.with_blacklisted(was_blacklisted), stored, stock_left, can_pay)
    result = _decide_each(sequence, stored, stock_left, can_pay)
    if not result.to_store and decide_without_stock(sequence) is None:
        return result._replace(to_store=dict(zip(sequence.draw_ids, result.decisions, strict=True)))
    return result


def _decide_each(
    sequence: DrawSequence,
    stored: Mapping[str, Decision],
    stock_left: StockLeft = _unlimited_stock,
    can_pay: CanPay = _unlimited_budget,
) -> SequenceResult:
    activity_id, user_id, number, earlier_draws_today, state, blacklisted, day = sequence.first_draw
    version, payouts = sequence.version, sequence.version.payouts
    decisions: list[Decision] = []
    to_store: dict[str, Decision] = {}
    checked: list[str] = []  # the awards whose stock or budget the current draw has looked at

    def in_stock(award_id: str) -> bool:
        checked.append(award_id)
        if (left := stock_left(award_id)) is None:
            return True
        taken = [sequence.stock_of(each.award_id) for each in to_store.values() if each.stock_taken]
        return left > taken.count(sequence.stock_of(award_id))

    def within_budget(award_id: str, amount: int) -> bool:
        checked.append(award_id)
        unit = payouts[award_id].unit
        owed = sum(d.amount for d in to_store.values() if d.amount and payouts[d.award_id].unit == unit)
        return can_pay(unit, owed + amount)

    for offset, draw_id in enumerate(sequence.draw_ids):
        if (decision := stored.get(draw_id)) is None:
            draw = Draw(
                activity_id, user_id, number + offset, earlier_draws_today + offset, state, blacklisted, day
            )
            decision = decide(version, draw, in_stock, within_budget if sequence.budgeted else None)
            if checked:
                to_store[draw_id] = decision
                checked.clear()
        decisions.append(decision)
        state = next_state(version.plan, state, decision.picker, decision.award_id, day)
    return SequenceResult(decisions, state, to_store)

"""Counting an order towards a task, and undoing that. The caller has locked the user."""

from datetime import date

from windfall.rebate.domain.orders import RebateOrder
from windfall.rebate.domain.rules import RebateRule
from windfall.rebate.domain.tasks import MAX_TOTAL, Goal, Progress, Step
from windfall.rebate.tables import task_progress, task_steps
from windfall.store import Tx


def add_step(
    tx: Tx, order: RebateOrder, place: int, rule: RebateRule, goal: Goal, amount: int, reward_places: range
) -> bool:
    """Returns whether it completes the task. The order must then have the rewards, at those places."""
    key = goal.progress_key(order.user_id, rule.id, date.fromisoformat(order.day))
    before = tx.get(task_progress, key) or Progress(*key)
    total = min(amount, MAX_TOTAL - before.total)
    step = Step(order.user_id, order.id, place, rule.id, before.span, rule.min_amount, 1, total, tx.now)
    after = before.add(tx.add(task_steps, step))
    completes = after.reaches(goal) and not before.is_completed
    tx.put(
        task_progress, after.mark_completed(goal, order.id, order.day, reward_places) if completes else after
    )
    return completes


def reduce_steps(tx: Tx, order: RebateOrder, remaining_amount: int | None) -> list[Progress]:
    """Returns the completed tasks that this undoes, as they were. Their rewards must be taken back."""
    tx.load(task_steps, order.step_keys)
    steps = [tx.one(task_steps, key) for key in order.step_keys]
    tx.load(task_progress, (step.progress_key for step in steps))
    undone = []
    for step in steps:
        reduced = tx.put(task_steps, step.reduced_to(remaining_amount, tx.now))
        progress = tx.one(task_progress, step.progress_key).without(step).add(reduced)
        if progress.has_fallen_short:
            undone.append(progress)
        tx.put(task_progress, progress.reopen() if progress.has_fallen_short else progress)
    return undone

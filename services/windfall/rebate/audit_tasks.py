"""The audit's recount of tasks: their progress, and the rewards for completing them."""

from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.rebate.domain.orders import RebateOrder, Reward, RewardState
from windfall.rebate.tables import task_progress, task_steps
from windfall.store import View

TASKS = Check("tasks", "a task's progress is the sum of its orders, and only a goal that stands is rewarded")


def task_facts(view: View) -> Iterator[Fact]:
    for step in view.scan(task_steps):
        row, task = row_name(task_steps, step), (step.user_id, step.rebate_id, step.span)
        yield TASKS.finds((step.user_id, step.order_id), row)
        yield TASKS.finds((step.user_id, step.order_id, step.place), row, step.total)
        yield TASKS.finds((*task, "times"), row, step.times)
        yield TASKS.finds((*task, "total"), row, step.total)
    for progress in view.scan(task_progress):
        row, task = row_name(task_progress, progress), (progress.user_id, progress.rebate_id, progress.span)
        yield TASKS.expects((*task, "times"), row, progress.times)
        yield TASKS.expects((*task, "total"), row, progress.total)
        if (
            progress.order_id
            and progress.times >= progress.goal_times
            and progress.total >= progress.goal_total
        ):
            yield TASKS.allows((*task[:2], progress.order_id, "kept"), row, progress.rewards)


def task_order_facts(order: RebateOrder, row: str) -> Iterator[Fact]:
    yield TASKS.expects((order.user_id, order.id), row, order.steps)
    for place in range(order.steps):
        yield TASKS.allows((order.user_id, order.id, place), row, order.amount)


def task_reward_fact(reward: Reward, row: str) -> Fact:
    is_kept = reward.state == RewardState.DELIVERED and not reward.reversed
    return TASKS.finds((reward.user_id, reward.rebate_id, reward.order_id, "kept"), row, int(is_kept))

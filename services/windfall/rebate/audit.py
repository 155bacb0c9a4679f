"""The audit's checks of orders, rewards and takebacks, against each other and against what was paid."""

from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import (
    BUDGET_ALLOWANCES,
    BUDGETS,
    LEDGER,
    REBATED_SKUS,
    TAKEBACKS,
    WINS,
    freeze_facts,
)
from windfall.rebate.audit_make_ups import made_up_order_fact, make_up_facts
from windfall.rebate.audit_tasks import task_facts, task_order_facts, task_reward_fact
from windfall.rebate.domain.orders import Reward, RewardState
from windfall.rebate.tables import allowances, frozen_users, orders, rebate_users, rewards, takebacks, usages
from windfall.store import View
from windfall.values import MAX_AMOUNT

REBATE_ORDERS = Check("rebate-orders", "no rebate order is missing, and each has all its rewards")
REVERSALS = Check("reversals", "a reward is asked back once, and no more than it gave")


def audit(view: View) -> Iterator[Fact]:
    yield from freeze_facts(view, frozen_users)
    yield from task_facts(view)
    yield from make_up_facts(view)
    for user in view.scan(rebate_users):
        yield REBATE_ORDERS.expects((user.user_id,), row_name(rebate_users, user), user.orders)
    for order in view.scan(orders):
        row = row_name(orders, order)
        yield REBATE_ORDERS.finds((order.user_id,), row)
        yield REBATE_ORDERS.expects((order.user_id, order.id), row, order.rewards)
        if order.steps:
            yield from task_order_facts(order, row)
        if order.made_up:
            yield made_up_order_fact(order, row)
    for reward in view.scan(rewards):
        row = row_name(rewards, reward)
        yield REBATE_ORDERS.finds((reward.user_id, reward.order_id), row)
        if reward.is_owed:
            yield _delivery_fact(reward, row)
        if reward.for_task:
            yield task_reward_fact(reward, row)
        if reward.budgeted:
            yield BUDGET_ALLOWANCES.finds(("rebate", reward.campaign, reward.unit), row, reward.amount)
            yield BUDGETS.finds((reward.campaign, reward.unit), row, reward.amount)
        if reward.reversed:
            yield REVERSALS.expects((reward.user_id, reward.id), row, reward.reversed)
        if reward.reversed > reward.amount:
            yield REVERSALS.broken(row, "more was asked back than it gave")
    for allowance in view.scan(allowances):
        yield BUDGET_ALLOWANCES.expects(
            ("rebate", allowance.owner, allowance.unit), row_name(allowances, allowance), allowance.spent
        )
    for takeback in view.scan(takebacks):
        row = row_name(takebacks, takeback)
        yield REVERSALS.finds((takeback.user_id, takeback.reward_id), row, takeback.due)
        key = takeback.user_id, takeback.reward_id if takeback.sku_id else takeback.id
        if takeback.win_id:
            yield TAKEBACKS.finds(
                (takeback.user_id, takeback.win_id, "voided"), row, int(takeback.tried_at is None)
            )
        elif takeback.tried_at is None:
            yield TAKEBACKS.expects(key, row, takeback.recovered)
        else:
            yield TAKEBACKS.allows(key, row, MAX_AMOUNT if takeback.sku_id else takeback.due)
        if takeback.unit and (takeback.shortfall or takeback.tried_at is not None):
            # Allowed and not expected, as credit kept no shortfalls in release 0.1.0.
            yield TAKEBACKS.allows((*key, takeback.unit, takeback.due), row)
    for usage in view.scan(usages, usages.c.used < 0):
        yield REVERSALS.broken(row_name(usages, usage), "more of a cap was restored than was used")


def _delivery_fact(reward: Reward, row: str) -> Fact:
    if reward.award_id:
        win = reward.user_id, reward.win_id, reward.award_id, reward.amount if reward.unit else 0
        return WINS.expects_eventually(win, row, reward.created_at)
    if not reward.sku_id:  # pending or not, its event pays it
        return LEDGER.expects_eventually(
            (reward.user_id, "rebate", reward.id, reward.unit, reward.amount), row, reward.created_at
        )
    claims = REBATED_SKUS.expects if reward.state == RewardState.DELIVERED else REBATED_SKUS.allows
    return claims((reward.user_id, reward.id, reward.sku_id), row)

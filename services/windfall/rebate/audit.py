from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import LEDGER, REBATED_SKUS
from windfall.rebate.domain.orders import Reward, State
from windfall.rebate.tables import members, orders, rewards
from windfall.store import View

REBATE_ORDERS = Check("rebate-orders", "no rebate order is missing, and each has all its rewards")


def audit(view: View) -> Iterator[Fact]:
    for member in view.scan(members):
        yield REBATE_ORDERS.expects((member.user_id,), row_name(members, member), member.orders)
    for order in view.scan(orders):
        row = row_name(orders, order)
        yield REBATE_ORDERS.finds((order.user_id,), row)
        yield REBATE_ORDERS.expects((order.user_id, order.id), row, order.rewards)
    for reward in view.scan(rewards):
        row = row_name(rewards, reward)
        yield REBATE_ORDERS.finds((reward.user_id, reward.order_id), row)
        if reward.state != State.FAILED:
            yield _delivery(reward, row)


def _delivery(reward: Reward, row: str) -> Fact:
    if not reward.sku_id:  # pending or not, its event pays it
        return LEDGER.awaits((reward.user_id, "rebate", reward.id, reward.unit, reward.amount), row)
    claims = REBATED_SKUS.expects if reward.state == State.DELIVERED else REBATED_SKUS.allows
    return claims((reward.user_id, reward.id, reward.sku_id), row)

"""The step in which an entry differs from an exchange: adding its tickets, unless entries have closed."""

from collections.abc import Iterable

from windfall.activity.domain.lottery import EntryFence, wrong_state
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.lottery.messages import entrant_message, lottery_entered_event
from windfall.activity.sku_orders.steps import cancel_order, lock_orders
from windfall.activity.tables import entrants, entry_fences, sku_orders
from windfall.errors import WrongLotteryState
from windfall.store import Tx, metric_label


def lock_fences(tx: Tx, lottery_ids: Iterable[str]) -> None:
    """A missing row can't be locked, so the first transaction makes it."""
    tx.lock_or_insert(entry_fences, map(EntryFence, set(lottery_ids)))


def require_open_fence(tx: Tx, lottery_id: str) -> None:
    if tx.one(entry_fences, (lottery_id,)).is_closed:
        raise wrong_state(lottery_id, "enter", "closed")


@metric_label("complete_entry")
def complete_entries(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    """An order that was paid for too late starts to cancel here, so it is either in the draw or refunded."""
    lock_fences(tx, (order.sku_id.strip() for order in orders))
    return [_complete(tx, order) for order in lock_orders(tx, orders)]


def _complete(tx: Tx, order: SkuOrder) -> SkuOrder:
    if order.state != "recorded":
        return order
    try:
        require_open_fence(tx, order.sku_id.strip())
    except WrongLotteryState as refusal:
        return cancel_order(tx, order, refusal)
    return add_tickets(tx, order)


def add_tickets(tx: Tx, order: SkuOrder) -> SkuOrder:
    before, count = tx.one(entrants, order.entrant_key), order.quantity
    entrant = before._replace(entered=before.entered + count, unpaid=before.unpaid - count, updated_at=tx.now)
    tx.emit(order.user_id, lottery_entered_event(order))
    answer = entrant_message(tx.put(entrants, entrant)).SerializeToString()
    return tx.put(sku_orders, order.mark_completed(order.day, answer))

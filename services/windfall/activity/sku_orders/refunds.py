"""The saga of a refund: take back what a completed order gave, and then return its stock and its price."""

from functools import partial

from windfall.activity.domain.refunds import Refund
from windfall.activity.domain.sku_orders import SkuOperation, SkuOrder, payment_id
from windfall.activity.sku_orders.steps import lock_orders
from windfall.activity.sku_orders.stock import restock_unit
from windfall.activity.skus.messages import order_refunded_event
from windfall.activity.tables import purchases, refunds, sku_orders
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished, resume_unfinished
from windfall.sharding import slot_of
from windfall.store import Tx, metric_label

REFUNDS_AT_ONCE = 200


async def find_completed(app: App, user_id: str, order_id: str, operation: SkuOperation) -> SkuOrder:
    order = sku_orders.c
    where = (
        order.user_id == user_id,
        order.id == order_id,
        order.operation == operation,
        order.state == "completed",
    )
    found = await app.store.of(user_id).read(
        lambda view: view.select(sku_orders, *where, slot=slot_of(user_id))
    )
    if not found:
        raise NotFound(
            kind="completed exchange" if operation == "exchange" else "completed redemption", id=order_id
        )
    return found[0]


@metric_label("return")
def record_returns(tx: Tx, batch: list[tuple[SkuOrder, int]]) -> list[Refund]:
    """Each command is a redemption and the number of the unit that is given back, or an entry and 0, which
    gives back all its tickets. An exchange's draws may have been used, so it has `skus/refund.py`."""
    orders = lock_orders(tx, [order for order, _ in batch])
    tx.load(refunds, ((order.user_id, order.id, number) for order, number in batch))
    return [_record_return(tx, order, number) for order, (_, number) in zip(orders, batch, strict=True)]


def _record_return(tx: Tx, order: SkuOrder, number: int) -> Refund:
    if refund := tx.get(refunds, (order.user_id, order.id, number)):
        return refund
    count = order.quantity if order.operation == "enter" else 1
    tx.put(sku_orders, order._replace(revoked=(order.revoked or 0) + count, revoked_at=tx.now))
    if order.operation == "redeem":
        tx.put(purchases, tx.one(purchases, order.purchases_key).add(-count, order.day))
    return add_refund(tx, order, number, count)


def add_refund(tx: Tx, order: SkuOrder, number: int, count: int) -> Refund:
    refund = tx.add(refunds, Refund.of(order, number, count, tx.now))
    tx.emit(order.user_id, order_refunded_event(refund))
    return refund


async def return_price(app: App, refund: Refund) -> None:
    """The steps that follow the recording of a refund."""
    if refund.tried_at is None:
        return
    await restock_unit(app, refund)
    for position, (_, amount) in enumerate(refund.amounts):
        if amount:
            spend_id = payment_id(refund.order_id, position)
            await app.peers.credit.refund(
                request_id=f"{spend_id}/{refund.number}",
                user_id=refund.user_id,
                spend_request_id=spend_id,
                amount=amount,
            )
    await mark_finished(app.store.of(refund.user_id), refunds, [refund])


async def resume_refunds(app: App) -> bool:
    return await resume_unfinished(app, refunds, partial(return_price, app))

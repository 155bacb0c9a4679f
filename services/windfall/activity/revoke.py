"""Taking a grant back, as far as its user has draws that they have not used."""

from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.issue import lock_orders
from windfall.activity.tables import quotas, sku_orders
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store import Tx


async def revoke_grant(app: App, user_id: str, origin: str, request_id: str) -> SkuOrder:
    shard = app.store.of(user_id)
    order = await shard.get(sku_orders, (user_id, origin, "grant", request_id))
    if order is None or order.state != "completed":
        raise NotFound(kind="grant", id=request_id)
    return await shard.write(revoke, order, critical=True)


def revoke(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    return [_revoke(tx, tx.one(sku_orders, key)) for key in lock_orders(tx, orders)]


def _revoke(tx: Tx, order: SkuOrder) -> SkuOrder:
    if order.revoked is not None:
        return order
    before = tx.one(quotas, order.owner).on(day_in(ZoneInfo(order.zone), tx.now))
    if order.today_only:
        after = before.without_todays(order.draws if before.day == order.day else 0)
    else:
        after = before.without(order.draws, order.per_day, order.per_month)
    tx.put(quotas, after)
    revoked = order._replace(
        revoked=before.granted + before.today_granted - after.granted - after.today_granted,
        revoked_per_day=before.day_cap - after.day_cap,
        revoked_per_month=before.month_cap - after.month_cap,
    )
    return tx.put(sku_orders, revoked)

"""RevokeDraws: take a grant's draws back, as far as the user has unused ones."""

from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.sku_orders.steps import lock_orders
from windfall.activity.tables import quotas, sku_orders
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store import Tx, metric_label


async def revoke_grant(app: App, user_id: str, origin: str, request_id: str) -> SkuOrder:
    shard = app.store.of(user_id)
    order = await shard.get(sku_orders, (user_id, origin, "grant", request_id))
    if order is None or order.state != "completed":
        raise NotFound(kind="grant", id=request_id)
    return await shard.write(_revoke_orders, order, critical=True)


@metric_label("revoke")
def _revoke_orders(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    return [revoke_order(tx, order, order.draws) for order in lock_orders(tx, orders)]


def revoke_order(tx: Tx, order: SkuOrder, draws: int) -> SkuOrder:
    """Take back up to this many of the order's draws, with their share of its caps. It happens once."""
    if order.revoked is not None:
        return order
    before = tx.one(quotas, order.quota_key).as_of(day_in(ZoneInfo(order.zone), tx.now))
    if order.today_only:
        after = before.revoke_for_today(draws if before.day == order.day else 0)
    else:
        after = before.revoke(
            draws, order.per_day * draws // order.draws, order.per_month * draws // order.draws
        )
    tx.put(quotas, after)
    revoked = order._replace(
        revoked=before.granted + before.today_granted - after.granted - after.today_granted,
        revoked_per_day=before.day_cap - after.day_cap,
        revoked_per_month=before.month_cap - after.month_cap,
        revoked_at=tx.now,
    )
    return tx.put(sku_orders, revoked)

"""The steps in which a redemption differs from an exchange."""

from typing import NamedTuple

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.sku_orders import Purchases, SkuOrder
from windfall.activity.domain.stock import item_key, too_few
from windfall.activity.shop.catalog import Offer
from windfall.activity.shop.messages import item_redeemed_events
from windfall.activity.sku_orders.steps import SkuOrderResult, lock_orders, new_order
from windfall.activity.tables import frozen_users, purchases, sku_orders
from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import Outcome
from windfall.runtime import App
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.values.prices import Price, share_of


class RedeemCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    item_id: str
    quantity: int
    expected_prices: list[Price]
    segments: frozenset[str]

    @property
    def order_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, "redeem", self.idempotency_key.id


@metric_label("redeem")
def record_redemptions(tx: Tx, batch: list[tuple[RedeemCommand, Offer]]) -> list[Outcome[SkuOrderResult]]:
    tx.lock_or_insert(purchases, (Purchases(each.user_id, item_key(each.item_id)) for each, _ in batch))
    with tx.in_one_statement():
        tx.load(sku_orders, (each.order_key for each, _ in batch))
        frozen_users.load(tx, (each.user_id for each, _ in batch))
    return tx.each(batch, lambda tx, pair: _record_redemption(tx, *pair))


def _record_redemption(tx: Tx, command: RedeemCommand, offer: Offer) -> SkuOrderResult:
    if order := previous_result(tx, sku_orders, command.order_key, command.idempotency_key):
        return SkuOrderResult(order, replayed=True)
    user_id, quantity = command.user_id, command.quantity
    item, key = offer.item, offer.stock.sku_id
    item.require_on_sale(tx.now)
    frozen_users.refuse_if_frozen(tx, user_id)
    bought = tx.one(purchases, (user_id, key)).as_of(day_in(item.zone, tx.now))
    item.require_within_limits(bought, quantity)
    tx.put(purchases, bought.add(quantity, bought.day))
    prices, digest = share_of(item.prices, quantity, 1), command.idempotency_key.digest
    order = new_order(tx, command.order_key, digest, key, item.campaign, prices)._replace(
        limited=offer.stock.total is not None and not item.stock_id,
        zone=item.zone.key,
        day=bought.day,
        quantity=quantity,
        award=offer.award.owed,
        stock_id=item.stock_id,
    )
    return SkuOrderResult(tx.add(sku_orders, order), replayed=False)


async def reserve_codes(app: App, order: SkuOrder, *, release: bool = False) -> None:
    """For an item whose award is a code, so that nobody pays for a code that is not there."""
    if order.award and (award := Award.FromString(order.award)).HasField("code"):
        reply = await app.peers.award.reserve_codes(
            award_id=award.id, draw_ids=order.win_ids, release=release
        )
        if not (release or reply.reserved):
            raise too_few(order.sku_id, 0, "no_codes")


@metric_label("complete_redemption")
def complete_redemptions(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    return [_complete(tx, order) for order in lock_orders(tx, orders)]


def _complete(tx: Tx, order: SkuOrder) -> SkuOrder:
    if order.state != "recorded":
        return order
    for event in item_redeemed_events(order):
        tx.emit(order.user_id, event)
    return tx.put(sku_orders, order.mark_completed(order.day, b""))

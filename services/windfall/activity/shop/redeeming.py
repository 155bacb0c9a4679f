"""The start of a redemption. Whatever reads alone can refuse is refused before anything is written."""

from windfall.activity.domain.stock import SkuStock, too_few
from windfall.activity.shop.catalog import Offer, find_offer
from windfall.activity.shop.steps import RedeemCommand, record_redemptions
from windfall.activity.sku_orders.gate import is_sold_out
from windfall.activity.sku_orders.prices import read_balances, require_affordable
from windfall.activity.sku_orders.saga import run_order
from windfall.activity.sku_orders.steps import SkuOrderResult
from windfall.activity.sku_orders.stock import available
from windfall.activity.tables import sku_orders
from windfall.errors import RequestIdReused, WindfallError
from windfall.runtime import App
from windfall.values import Micros
from windfall.values.prices import share_of


async def redeem_item(app: App, command: RedeemCommand) -> SkuOrderResult:
    """Returns the order, whether it was completed or refused. A refusal that records no order is raised."""
    shard = app.store.of(command.user_id)
    try:
        offer = await _read_offer(app, command)
    except WindfallError:
        order, replayed = await shard.get(sku_orders, command.order_key), True
        if order is None:  # or else it is a retry, which gets its first answer whatever has changed
            raise
        if order.digest != command.idempotency_key.digest:
            raise RequestIdReused(request_id=order.request_id) from None
    else:
        order, replayed = await shard.write(record_redemptions, (command, offer))
    return await run_order(app, SkuOrderResult(order, replayed))


async def _read_offer(app: App, command: RedeemCommand) -> Offer:
    offer, quantity = await find_offer(app, command.item_id), command.quantity
    offer.item.require_for(command.segments)
    require_supply(offer, quantity, app.clock(), await count_codes(app, [offer]))
    offer.item.require_price(command.expected_prices)
    # Stock is held before it is paid for, and a price is paid part by part. So where a buyer who can't pay
    # would hold much, or pay only to be refunded, their credit is counted first.
    if quantity > 1 or offer.item.prices[1:]:
        require_affordable(
            share_of(offer.item.prices, quantity, 1), await read_balances(app, command.user_id)
        )

    async def read_stock() -> SkuStock:
        return (await find_offer(app, command.item_id)).stock

    if await is_sold_out(app, offer.stock, read_stock):  # the buyers ahead have taken the last units
        offer = await find_offer(app, command.item_id)
        require_supply(offer, quantity, app.clock(), {})
        offer.item.require_price(command.expected_prices)
    return offer


async def count_codes(app: App, offers: list[Offer]) -> dict[str, int]:
    """The codes that are left, by award. It makes no call unless an item that has stock gives a code."""
    award_ids = list(
        {each.award.whole.id for each in offers if each.award.whole.HasField("code") and each.stock.left != 0}
    )
    counts = (await app.peers.award.count_free_codes(award_ids=award_ids)).counts if award_ids else []
    return dict(zip(award_ids, counts, strict=True))


def require_supply(offer: Offer, quantity: int, now: Micros, codes_left: dict[str, int]) -> None:
    offer.item.require_on_sale(now)
    offer.stock.require(quantity, available(offer.stock, now))
    if (codes := codes_left.get(offer.award.whole.id, quantity)) < quantity:
        raise too_few(offer.stock.sku_id, codes, "no_codes")

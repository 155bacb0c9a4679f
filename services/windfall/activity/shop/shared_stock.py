"""Items that draw on a stock which they share with prizes. The strategy service keeps it."""

from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.domain.stock import SkuStock, too_few
from windfall.raffle.releases import RELEASE_JSON, parse_release
from windfall.rpc import Fields
from windfall.runtime import App


async def read_shared_stock(app: App, key: str, stock_id: str) -> SkuStock:
    """In the form of the item's own stock, whose key this is."""
    found = await app.peers.strategy.get_stock(stock_id=stock_id)
    stock = Fields(found.stock)
    release = parse_release(stock.nested("release"), "UTC") if stock.has("release") else None
    return SkuStock(key, "", found.stock.total, found.taken, RELEASE_JSON.dump_json(release).decode())


async def reserve_shared_stock(app: App, order: SkuOrder, *, release: bool = False) -> None:
    if order.stock_id:
        reply = await app.peers.strategy.reserve_stock(
            stock_id=order.stock_id, reservation_id=order.id, units=order.quantity, release=release
        )
        if not (release or reply.held):
            raise too_few(
                order.sku_id, reply.available, "not_released" if reply.left >= order.quantity else "sold_out"
            )

"""The start of an exchange or a grant: reading what it is made under, and recording it."""

from functools import partial

from windfall.activity.lookups import find_activity, find_stock
from windfall.activity.sku_orders.gate import is_sold_out
from windfall.activity.sku_orders.prices import read_balances, require_affordable
from windfall.activity.sku_orders.saga import run_order
from windfall.activity.sku_orders.steps import SkuOrderResult
from windfall.activity.skus.sale import DrawSupply, read_supply
from windfall.activity.skus.steps import SkuOrderCommand, SkuOrderSpec, record_orders
from windfall.errors import Outcome, WindfallError
from windfall.runtime import App


async def place_order(app: App, command: SkuOrderCommand, *, critical: bool = False) -> SkuOrderResult:
    """Returns the order, whether it was completed or refused. A refusal that records no order is raised."""
    spec, shard = await _read_spec(app, command), app.store.of(command.user_id)
    return await run_order(app, await shard.write(record_orders, (command, spec), critical=critical))


async def _read_spec(app: App, command: SkuOrderCommand) -> Outcome[SkuOrderSpec]:
    try:
        stock = await find_stock(app, command.sku_id)
        activity = (await find_activity(app, stock.activity_id)).as_seen_by(command.segments)
        is_sale = command.operation == "exchange"
        sold_out = (
            await is_sold_out(app, stock, partial(find_stock, app, stock.sku_id))
            if is_sale
            else stock.left == 0
        )
        supply = (
            await read_supply(app, activity, command.user_id) if is_sale and not sold_out else DrawSupply()
        )
        sku = activity.skus.get(stock.sku_id)
        if is_sale and sku and sku.extra_prices and not (sold_out or activity.why_shut(app.clock())):
            # Or a buyer who lacks the last part would pay the others, only to be refunded.
            require_affordable(sku.prices, await read_balances(app, command.user_id))
    except WindfallError as error:
        return error
    return SkuOrderSpec(activity, sku, stock.total is not None, sold_out, supply)

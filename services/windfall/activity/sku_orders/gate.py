"""A Redis gate that refuses a rush on a SKU's last units before it writes anything.

In a rush, every buyer reads that there is stock, and all but a few would record an order only to cancel it.
A Redis counter admits as many buyers as there are units. The others wait until SQL shows that the SKU is
sold out, or go ahead if it doesn't. A wrong counter can therefore delay an answer, but never change it.
"""

import asyncio
from collections.abc import Awaitable, Callable

from windfall.activity.domain.stock import SkuStock
from windfall.activity.sku_orders.stock import available
from windfall.runtime import App
from windfall.toggles.declared import GATE_EXCHANGE

# It is short because a buyer who drops out never adds back to the counter.
COUNTER_TTL_MILLISECONDS = 1000
# Together they give the admitted buyers time for two commits under load.
PAUSES_SECONDS = (0.01, 0.02, 0.04, 0.08, 0.15, 0.2)

_COUNT_DOWN = """
redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
return redis.call('DECR', KEYS[1])
"""


async def is_sold_out(app: App, stock: SkuStock, read_again: Callable[[], Awaitable[SkuStock]]) -> bool:
    on_sale = available(stock, app.clock())
    if not (on_sale and app.toggles[GATE_EXCHANGE]):
        return on_sale == 0
    left = await app.gates.run(_COUNT_DOWN, [counter_key(app, stock)], [on_sale, COUNTER_TTL_MILLISECONDS])
    if left is None or left >= 0:
        return False
    for pause in PAUSES_SECONDS:
        await asyncio.sleep(pause)
        if available(await read_again(), app.clock()) == 0:
            return True
    return False


def counter_key(app: App, stock: SkuStock) -> str:
    """The key includes the total, so that a restock starts a new count."""
    return app.gates.key(f"sku:{stock.sku_id}", f"places:{stock.total}")

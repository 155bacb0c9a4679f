"""Turns a rush on a SKU's last units away before it writes anything.

In a rush, every buyer reads that there is stock, and all but a few would record an order only to cancel it.
A Redis counter lets in as many as there are units. The rest wait for SQL to say that those have taken them.
A wrong counter costs a pause and never an answer.
"""

import asyncio

from windfall.activity.definitions import find_stock
from windfall.activity.domain.stock import Stock
from windfall.runtime import App
from windfall.toggles.declared import GATE_EXCHANGE

# Short, as buyers who drop out never give their places back.
COUNTER_MILLISECONDS = 1000
# In all, time for those let in to make two commits under load.
PAUSES_SECONDS = (0.01, 0.02, 0.04, 0.08, 0.15, 0.2)

_ENTER = """
redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
return redis.call('DECR', KEYS[1])
"""


async def sold_out(app: App, stock: Stock) -> bool:
    if not (stock.left and app.toggles[GATE_EXCHANGE]):
        return stock.left == 0
    places = await app.gates.run(_ENTER, [counter_key(app, stock)], [stock.left, COUNTER_MILLISECONDS])
    if places is None or places >= 0:
        return False
    for pause in PAUSES_SECONDS:
        await asyncio.sleep(pause)
        if (await find_stock(app, stock.sku_id)).left == 0:
            return True
    return False


def counter_key(app: App, stock: Stock) -> str:
    """The total is part of it, so a restock starts a new count."""
    return app.gates.key(f"sku:{stock.sku_id}", f"places:{stock.total}")

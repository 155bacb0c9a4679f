"""The completers: they finish the orders that a crash or an outage left behind."""

import asyncio
from collections.abc import Iterable

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.finish import Finisher, Turn
from windfall.activity.fulfil import fulfil_or_give_up
from windfall.activity.issue import Order, lock_orders
from windfall.activity.tables import draw_orders, sku_orders
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Table, Tx


async def complete_draws(app: App) -> bool:
    async def finish(shard: Database, due: list[DrawOrder]) -> None:
        adopted = await shard.write_all(_adopt_draws, due, assured=True)
        # A finisher of its own, as the callers' one may be what is stuck.
        _raise_any((await Finisher(app).finish([Turn(unwrap(order)) for order in adopted])).values())

    return await sweep(app.store, draw_orders, draw_orders.c.tried_at, app.abandoned_before(), finish)


async def complete_sku_orders(app: App) -> bool:
    async def finish(shard: Database, due: list[SkuOrder]) -> None:
        adopted = [unwrap(order) for order in await shard.write_all(_adopt_sku_orders, due, assured=True)]
        _raise_any(
            await asyncio.gather(
                *(fulfil_or_give_up(app, order) for order in adopted), return_exceptions=True
            )
        )

    return await sweep(app.store, sku_orders, sku_orders.c.tried_at, app.abandoned_before(), finish)


def _raise_any(outcomes: Iterable[object]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome


def _adopt_draws(tx: Tx, orders: list[DrawOrder]) -> list[DrawOrder]:
    return _adopt(tx, draw_orders, orders)


def _adopt_sku_orders(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    return _adopt(tx, sku_orders, orders)


def _adopt(tx: Tx, table: Table[Order], orders: list[Order]) -> list[Order]:
    """Send each to the back of the queue, so that orders which keep failing starve no others."""
    current = [tx.one(table, key) for key in lock_orders(tx, table, orders)]
    return [o if o.tried_at is None else tx.put(table, o._replace(tried_at=tx.now)) for o in current]

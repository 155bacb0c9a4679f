"""The completers: they finish the orders that a crash or an outage left behind."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence

from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.orders import SkuOrder
from windfall.activity.finish import Finisher, Turn
from windfall.activity.fulfil import fulfil
from windfall.activity.issue import Order, lock_orders
from windfall.activity.tables import draw_orders, sku_orders
from windfall.errors import Transient, unwrap
from windfall.runtime import App
from windfall.store import Database, Table, Tx, UseCase

log = logging.getLogger(__name__)

ORDERS_PER_PART = 100


async def complete_draws(app: App) -> bool:
    async def finish(orders: list[DrawOrder]) -> Sequence[object]:
        # A finisher of its own, as the callers' one may be what is stuck.
        return list((await Finisher(app).finish(list(map(Turn, orders)))).values())

    return await _sweep(app, draw_orders, _adopt_draws, finish)


async def complete_sku_orders(app: App) -> bool:
    async def finish(orders: list[SkuOrder]) -> Sequence[object]:
        return await asyncio.gather(*(fulfil(app, order) for order in orders), return_exceptions=True)

    return await _sweep(app, sku_orders, _adopt_sku_orders, finish)


async def _sweep(
    app: App,
    table: Table[Order],
    adopt: UseCase[Order, Order],
    finish: Callable[[list[Order]], Awaitable[Sequence[object]]],
) -> bool:
    """Finish the orders that have waited longest. Returns whether more may wait."""
    abandoned = table.c.tried_at <= app.abandoned_before()

    async def sweep_one(shard: Database) -> bool:
        try:
            due = await shard.read(
                lambda view: view.select(table, abandoned, order_by=[table.c.tried_at], limit=ORDERS_PER_PART)
            )
            adopted = [unwrap(each) for each in await shard.write_all(adopt, due, assured=True)]
            for outcome in await finish(adopted):
                if isinstance(outcome, BaseException):
                    raise outcome
        except Transient as error:  # one shard's outage must not slow the others
            log.warning("%s on %s wait: %s", table, shard.name, error)
            return False
        return len(due) >= ORDERS_PER_PART

    return any(await asyncio.gather(*map(sweep_one, app.store.shards)))


def _adopt_draws(tx: Tx, orders: list[DrawOrder]) -> list[DrawOrder]:
    return _adopt(tx, draw_orders, orders)


def _adopt_sku_orders(tx: Tx, orders: list[SkuOrder]) -> list[SkuOrder]:
    return _adopt(tx, sku_orders, orders)


def _adopt(tx: Tx, table: Table[Order], orders: list[Order]) -> list[Order]:
    """Send each to the back of the queue, so that orders which keep failing starve no others."""
    current = [tx.one(table, key) for key in lock_orders(tx, table, orders)]
    return [o if o.tried_at is None else tx.put(table, o._replace(tried_at=tx.now)) for o in current]

"""What activity gives to reports, request look-ups and metrics."""

from collections.abc import Iterable, Iterator

from windfall.activity.summaries import DRAWN
from windfall.activity.tables import draw_orders, sku_orders, stock
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, summed_figures
from windfall.store import Database, View
from windfall.telemetry.metrics import Reading, stock_levels

_RPC_NAMES = {"exchange": "Exchange", "grant": "GrantDraws", "redeem": "Redeem", "enter": "EnterLottery"}


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    return summed_figures(view, scope, DRAWN)


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for draw in view.select(
        draw_orders, draw_orders.c.user_id == user_id, draw_orders.c.request_id == request_id
    ):
        ids = [draw.draw_id(index) for index in range(draw.draws)]
        yield RequestRecord("Draw", draw.origin, draw.state, ids, draw.created_at)
    for order in view.select(
        sku_orders, sku_orders.c.user_id == user_id, sku_orders.c.request_id == request_id
    ):
        rpc = _RPC_NAMES[order.operation]
        yield RequestRecord(rpc, order.origin, order.state, [order.id], order.created_at)


async def readings(database: Database) -> Iterable[Reading]:
    if not database.is_catalog:
        return []
    limited = await database.read(lambda view: view.select(stock, stock.c.total.is_not(None)))
    return stock_levels(
        "sku", ((s.activity_id, s.sku_id.strip(), s.left or 0, s.total or 0) for s in limited)
    )

"""What activity gives to reports, request look-ups, metrics and the rebuilding of the query index."""

from collections import Counter
from collections.abc import Iterator

from google.protobuf.message import Message

from windfall.activity.draws.messages import draw_finished_events, results_of
from windfall.activity.skus.messages import sku_issued_event
from windfall.activity.tables import draw_orders, sku_orders, stock
from windfall.runtime.reports import Figure, ReportScope, RequestRecord
from windfall.store import View
from windfall.telemetry.metrics import Reading, stock_levels


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    records: Counter[str] = Counter()
    amounts: Counter[str] = Counter()
    for order in view.scan(draw_orders, scope.includes(draw_orders.c.campaign, draw_orders.c.created_at)):
        for roll in results_of(order).rolls:
            records[roll.unit] += 1
            amounts[roll.unit] += roll.amount
    return (Figure("drawn", unit, (), records[unit], amounts[unit]) for unit in records)


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for draw in view.select(
        draw_orders, draw_orders.c.user_id == user_id, draw_orders.c.request_id == request_id
    ):
        ids = [draw.draw_id(index) for index in range(draw.draws)]
        yield RequestRecord("Draw", draw.origin, draw.state, ids, draw.created_at)
    for order in view.select(
        sku_orders, sku_orders.c.user_id == user_id, sku_orders.c.request_id == request_id
    ):
        rpc = "Exchange" if order.operation == "exchange" else "GrantDraws"
        yield RequestRecord(rpc, order.origin, order.state, [order.id], order.created_at)


def readings(view: View) -> Iterator[Reading]:
    limited = view.select(stock, stock.c.total.is_not(None))
    return stock_levels("sku", ((s.activity_id, s.sku_id, s.left or 0, s.total or 0) for s in limited))


def past_events(view: View) -> Iterator[Message]:
    for draw_order in view.scan(draw_orders, draw_orders.c.state == "finished"):
        yield from draw_finished_events(draw_order, results_of(draw_order))
    for sku_order in view.scan(sku_orders, sku_orders.c.state == "completed"):
        yield sku_issued_event(sku_order, None)

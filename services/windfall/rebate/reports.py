"""The service's figures for a campaign report, and the look-up of a request by its id."""

from collections.abc import Iterator

from windfall.rebate.summaries import SUMMARIES
from windfall.rebate.tables import make_ups, orders, reversals
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, summed_figures
from windfall.store import View


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    return summed_figures(view, scope, *SUMMARIES)


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    reported = orders.c.user_id == user_id, orders.c.operation == "report", orders.c.reference == request_id
    for order in view.select(orders, *reported):
        yield RequestRecord("ReportBehavior", order.origin, "recorded", [order.id], order.created_at)
    for each in view.select(reversals, reversals.c.user_id == user_id, reversals.c.request_id == request_id):
        asked = [f"{each.id}-{place}" for place in range(each.takebacks)]
        state, ids = ("recorded", [each.order_id, *asked]) if each.order_id else ("early", [])
        yield RequestRecord("ReverseBehavior", each.origin, state, ids, each.created_at)
    for made in view.select(make_ups, make_ups.c.user_id == user_id, make_ups.c.request_id == request_id):
        yield RequestRecord("MakeUpCheckIn", made.origin, made.state, [made.id], made.created_at)

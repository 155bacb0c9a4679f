"""The rows that the routine audit reads: new orders and reservations, and the counters that they changed."""

from collections.abc import Iterator

from windfall.activity import tables
from windfall.activity.tables import draw_orders, frozen_users, purchases, quotas, reservations, sku_orders
from windfall.audit.excerpts import Rows, having, keys_in, stamped
from windfall.audit.shared import recent_freezes
from windfall.store import View
from windfall.values import Micros


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    drawn, revoked = (
        stamped(draw_orders, "created_at", since),
        stamped(sku_orders, "revoked_at", max(since, 1)),
    )
    order = sku_orders.c
    ordered = Rows(sku_orders, [order.revoked_at == 0, order.created_at >= since], ("revoked_at",))
    counters = Rows(tables.stock), Rows(tables.draw_caps.table), Rows(tables.allowances), Rows(tables.tallies)
    yield [drawn, ordered, stamped(reservations, "updated_at", since), *counters]
    yield [revoked, stamped(tables.refunds, "created_at", since)]
    for keys in keys_in(view, *(rows.by(*quotas.key) for rows in (drawn, ordered, revoked))):
        yield [having(quotas, quotas.key, keys)]
    bought = (rows.only(order.operation.in_(("exchange", "redeem"))) for rows in (ordered, revoked))
    for keys in keys_in(view, *(rows.by(*purchases.key) for rows in bought)):
        yield [having(purchases, purchases.key, keys)]
    winners = stamped(tables.lottery_winners, "created_at", since)
    yield [Rows(tables.lottery_runs), winners, stamped(tables.entrants, "updated_at", since)]
    yield [recent_freezes(frozen_users, since)]

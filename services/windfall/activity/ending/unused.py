"""Finding and counting a campaign's draws that were bought and not used."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.quota import Quota
from windfall.activity.domain.refunds import unused_draws
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.tables import quotas, refunds, sku_orders
from windfall.api.activity.v1.activity_pb2 import DrawsTotal
from windfall.store import View
from windfall.values import Micros
from windfall.values.prices import Price


class DrawsTotals:
    """Counts exchanges, their draws and their prices, by unit."""

    def __init__(self) -> None:
        self._by_unit: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, draws: int, amounts: list[Price]) -> None:
        for unit, amount in amounts:
            self._by_unit[unit].update(exchanges=1, draws=draws, amount=amount)

    def add_unused(self, activity_ids: Sequence[str], now: Micros, view: View) -> None:
        for order, draws in unused_exchanges(view, activity_ids, now):
            self.add(draws, order.prices_of(draws))

    def add_refunded(self, campaign: str, view: View) -> None:
        [part] = view.parts(refunds, index=("campaign",))
        for refund in map(refunds.to_row, view.stream(part.select().where(refunds.c.campaign == campaign))):
            if refund.operation == "exchange":
                self.add(refund.draws, refund.amounts)

    def messages(self) -> list[DrawsTotal]:
        return [
            DrawsTotal(
                unit=unit, exchanges=sums["exchanges"], draws=sums["draws"], amount=str(sums["amount"])
            )
            for unit, sums in sorted(self._by_unit.items())
        ]


def unused_exchanges(view: View, activity_ids: Sequence[str], now: Micros) -> Iterator[tuple[SkuOrder, int]]:
    """Each exchange in one database that has unused draws, and how many."""
    for quota, orders in _orders_by_quota(view, activity_ids):
        for order in (each for each in orders if each.operation == "exchange"):
            if draws := unused_draws(order, orders, quota.as_of(day_in(ZoneInfo(order.zone), now))):
                yield order, draws


def _orders_by_quota(view: View, activity_ids: Sequence[str]) -> Iterator[tuple[Quota, list[SkuOrder]]]:
    """The completed orders of each quota that has draws left."""
    [owners], width = view.parts(quotas), len(quotas.fields)
    quota = owners.c
    has_draws = (quota.granted > quota.lasting_used) | (quota.today_granted > quota.today_used)
    for part in view.parts(sku_orders):
        joined = part.join(
            owners, (part.c.user_id == quota.user_id) & (part.c.activity_id == quota.activity_id)
        )
        query = sa.select(owners, part).select_from(joined).order_by(part.c.user_id, part.c.activity_id)
        query = query.where(part.c.activity_id.in_(activity_ids), part.c.state == "completed", has_draws)
        for values, rows in groupby(view.stream(query), lambda row: row[:width]):
            yield quotas.to_row(values), [sku_orders.to_row(row[width:]) for row in rows]

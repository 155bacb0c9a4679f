"""Compares the query service's totals and search results with the audited records."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from chaos.history import scan_rows
from windfall.activity.tables import sku_orders
from windfall.api.query.v1.query_pb2 import RECORD_KIND_DRAW, RECORD_KIND_GRAB
from windfall.award.tables import wins
from windfall.client import Client
from windfall.credit.tables import entries
from windfall.redpacket.tables import grabs
from windfall.runtime.auditor import Auditor


def find_wrong_totals(client: Client, auditor: Auditor) -> list[str]:
    won = [win for win in scan_rows(auditor, "award", wins) if win.activity_id == "wheel"]
    sold = [
        order
        for order in scan_rows(auditor, "activity", sku_orders)
        if order.state == "completed" and order.price
    ]
    totals = client.query.get_totals(activity_id="wheel").totals

    def search(**filters: Any) -> Iterator[Any]:
        return client.query.search_records(page_size=1000, **filters)

    pairs = {
        "players": (totals.players, len({win.user_id for win in won})),
        "wins": ({each.prize_id: each.wins for each in totals.prizes}, Counter(win.prize_id for win in won)),
        "credit paid": (
            sum(int(each.amount) for each in totals.credit_paid),
            sum(
                entry.amount
                for entry in scan_rows(auditor, "credit", entries)
                if entry.source_kind == "prize"
            ),
        ),
        "exchanges": (
            (totals.exchanges, sum(int(each.amount) for each in totals.credit_spent)),
            (len(sold), sum(order.price for order in sold)),
        ),
        "draws": (
            sorted(each.id for each in search(activity_id="wheel", kinds=[RECORD_KIND_DRAW])),
            sorted(win.draw_id for win in won),
        ),
        "grabs": (
            sorted((each.user_id, each.amount) for each in search(kinds=[RECORD_KIND_GRAB])),
            sorted((grab.user_id, grab.amount) for grab in scan_rows(auditor, "redpacket", grabs)),
        ),
    }
    return [name for name, (indexed, recorded) in pairs.items() if indexed != recorded]

"""Compares the query service's totals and search results with the audited records."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from chaos.comparison import scan_rows
from chaos.history import History
from windfall.activity.tables import sku_orders
from windfall.api.query.v1.query_pb2 import (
    RECORD_KIND_DRAW,
    RECORD_KIND_GRAB,
    RECORD_KIND_GRANT,
    RECORD_KIND_REDEMPTION,
    RECORD_KIND_REFUND,
    RECORD_KIND_REWARD,
    RECORD_KIND_VOID,
)
from windfall.award.tables import wins
from windfall.client import Client
from windfall.credit.tables import entries
from windfall.redpacket.tables import grabs
from windfall.runtime.auditor import Auditor


def find_wrong_totals(client: Client, auditor: Auditor, history: History) -> list[str]:
    won = [win for win in scan_rows(auditor, "award", wins) if win.activity_id == "wheel"]
    drawn = {win.draw_id for win in won}  # an award that was given by hand belongs to no activity
    sold = [
        order
        for order in scan_rows(auditor, "activity", sku_orders)
        if order.state == "completed" and order.price and order.activity_id == "wheel"
    ]
    returned = history.bought.keys() & history.voids.keys()
    totals = client.query.get_totals(activity_id="wheel").totals

    def search(**filters: Any) -> Iterator[Any]:
        return client.query.search_records(page_size=1000, **filters)

    def ids_of(kind: int) -> list[str]:
        return sorted(each.id for each in search(kinds=[kind]))

    pairs = {
        "players": (totals.players, len({win.user_id for win in won})),
        "wins": ({each.prize_id: each.wins for each in totals.prizes}, Counter(win.prize_id for win in won)),
        "credit paid": (
            sum(int(each.amount) for each in totals.credit_paid),
            sum(
                entry.amount
                for entry in scan_rows(auditor, "credit", entries)
                if entry.source_kind == "prize" and entry.source_id in drawn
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
        "voids": (
            ids_of(RECORD_KIND_VOID),
            sorted(f"{id}-void" for id in {*history.voids, *history.replaced_wins}),
        ),
        "grants": (ids_of(RECORD_KIND_GRANT), sorted(history.grants)),
        "rewards": (ids_of(RECORD_KIND_REWARD), sorted(history.rewarded)),
        "refunds": (
            ids_of(RECORD_KIND_REFUND),
            sorted(f"{id}-refund" for id in history.refunded_orders | returned),
        ),
        "redemptions": (
            sorted((each.id, each.user_id, each.item_id) for each in search(kinds=[RECORD_KIND_REDEMPTION])),
            sorted((id, user, item_id) for id, (user, item_id, _) in history.bought.items()),
        ),
    }
    return [name for name, (indexed, recorded) in pairs.items() if indexed != recorded]

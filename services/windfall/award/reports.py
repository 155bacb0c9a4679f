"""What award reports: statement figures, a request's records, and gauges."""

import asyncio
from collections.abc import Iterator
from itertools import chain

from windfall.award.delivery.registry import KINDS
from windfall.award.domain.wins import WinState
from windfall.award.summaries import BOUGHT, COMPENSATED, WINS, tally_rare_rows
from windfall.award.tables import BY_STATE_AND_AWARD, actions, grants, wins
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, summed_figures
from windfall.store import Database, View
from windfall.store.polls import count_rows
from windfall.summaries import Stretch, TallyScope
from windfall.telemetry.metrics import WINS_WAITING, Reading
from windfall.values import DAY

_RPC_NAMES = {
    "claim": "ClaimWin",
    "ship": "ShipWin",
    "retry": "RetryDelivery",
    "compensate": "CompensateWin",
    "void": "VoidWin",
}


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    yield from summed_figures(view, scope, WINS, COMPENSATED, BOUGHT)
    for name, tally in tally_rare_rows(
        view, TallyScope(Stretch(scope.begins, scope.ends), DAY, scope.campaign)
    ):
        yield Figure(name, tally.labels[0], (), tally.rows, tally.amount)


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for action in view.select(actions, actions.c.user_id == user_id, actions.c.request_id == request_id):
        yield RequestRecord(
            _RPC_NAMES[action.verb], action.origin, "done", [action.draw_id], action.created_at
        )
    for grant in view.select(grants, grants.c.user_id == user_id, grants.c.request_id == request_id):
        yield RequestRecord("GrantAward", grant.origin, "done", [grant.draw_id], grant.created_at)


async def readings(database: Database) -> list[Reading]:
    failed, by_kind = await asyncio.gather(
        count_rows(database, wins, f"state = '{WinState.FAILED.value}'", BY_STATE_AND_AWARD),
        asyncio.gather(*(kind.readings(database) for kind in KINDS.values())),
    )
    return [WINS_WAITING.reading(failed, "failed"), *chain(*by_kind)]

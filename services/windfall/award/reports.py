"""What award reports: statement figures, a request's records, gauges, and past events for the index."""

from collections.abc import Iterator

from windfall.api.award.v1.events_pb2 import WinChanged
from windfall.award.delivery.registry import KINDS
from windfall.award.domain.wins import WinState
from windfall.award.tables import actions, wins
from windfall.award.wins.messages import public_win_message
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, sum_figures
from windfall.store import View
from windfall.telemetry.metrics import WINS_WAITING, Reading

_RPC_NAMES = {"claim": "ClaimWin", "ship": "ShipWin", "retry": "RetryDelivery", "compensate": "CompensateWin"}


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    win = wins.c
    drawn, labels = scope.includes(win.campaign, win.drawn_at), (win.award_id, win.state)
    # A win that is paid in credit costs its amount. Any other costs its award's `cost`.
    yield from sum_figures(
        view, "wins", wins, drawn, win.amount > 0, amount=win.amount, by=(win.unit, *labels)
    )
    yield from sum_figures(
        view, "wins", wins, drawn, win.amount == 0, amount=win.cost, by=(win.cost_unit, *labels)
    )
    compensated = scope.includes(win.campaign, win.updated_at), win.state == WinState.COMPENSATED.value
    yield from sum_figures(view, "compensated", wins, *compensated, amount=win.amount, by=[win.unit])


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for action in view.select(actions, actions.c.user_id == user_id, actions.c.request_id == request_id):
        yield RequestRecord(
            _RPC_NAMES[action.verb], action.origin, "done", [action.draw_id], action.created_at
        )


def readings(view: View) -> Iterator[Reading]:
    for kind in KINDS.values():
        yield from kind.readings(view)
    yield WINS_WAITING.reading(view.count(wins, wins.c.state == WinState.FAILED.value), "failed")


def past_events(view: View) -> Iterator[WinChanged]:
    for win in view.scan(wins, wins.c.state == WinState.COMPENSATED.value):
        yield WinChanged(win=public_win_message(win))

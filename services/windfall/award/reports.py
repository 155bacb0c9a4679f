from collections.abc import Iterator

from windfall.api.award.v1.events_pb2 import WinChanged
from windfall.award.domain.wins import State
from windfall.award.give_codes import IS_WAITING
from windfall.award.messages import public_message
from windfall.award.tables import actions, wins
from windfall.runtime.reports import Figure, Period, RequestRecord, add_up
from windfall.store import View
from windfall.telemetry.metrics import WINS_WAITING, Reading

_RPCS = {"claim": "ClaimWin", "ship": "ShipWin", "retry": "RetryDelivery", "compensate": "CompensateWin"}


def figures(view: View, period: Period) -> Iterator[Figure]:
    win = wins.c
    drawn, labels = period.holds(win.campaign, win.drawn_at), (win.award_id, win.state)
    # A win that is paid in credit costs that, and not what its award would have.
    yield from add_up(view, "wins", wins, drawn, win.amount > 0, amount=win.amount, by=(win.unit, *labels))
    yield from add_up(
        view, "wins", wins, drawn, win.amount == 0, amount=win.cost, by=(win.cost_unit, *labels)
    )
    replaced = period.holds(win.campaign, win.updated_at), win.state == State.COMPENSATED.value
    yield from add_up(view, "compensated", wins, *replaced, amount=win.amount, by=[win.unit])


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for action in view.select(actions, actions.c.user_id == user_id, actions.c.request_id == request_id):
        yield RequestRecord(_RPCS[action.verb], action.origin, "done", [action.draw_id], action.created_at)


def readings(view: View) -> Iterator[Reading]:
    yield WINS_WAITING.reads(view.count(wins, IS_WAITING), "code")
    yield WINS_WAITING.reads(view.count(wins, wins.c.state == State.FAILED.value), "failed")


def past_events(view: View) -> Iterator[WinChanged]:
    for win in view.scan(wins, wins.c.state == State.COMPENSATED.value):
        yield WinChanged(win=public_message(win))

"""What the statement counts of past wins, by campaign, and where ListDeliveries finds them, by state."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from windfall.award.domain.wins import WinState
from windfall.award.tables import grants, voids, win_blocks, wins
from windfall.award.wins.packed import archived_wins
from windfall.store import View
from windfall.summaries import Summary, Tally, TallyScope, Timeline
from windfall.summaries.stretches import floor
from windfall.values.win_ids import LOTTERY, REDEEMED

_DRAWS = Timeline(wins, "drawn_at", after={"state": [each.value for each in WinState]})
_UNDELIVERED = Timeline(
    wins, "drawn_at", after={"state": [each.value for each in WinState if each != WinState.DELIVERED]}
)
_CHANGES = Timeline(wins, "updated_at")
_VOIDS, _GRANTS = Timeline(voids, "created_at"), Timeline(grants, "created_at")
_VOIDED_COMPENSATIONS = Timeline(
    voids, "previous_update", after={"previous_state": [WinState.COMPENSATED.value]}
)
_win, _void = wins.c, voids.c


def _tally_wins(view: View, scope: TallyScope) -> Iterator[Tally]:
    # A win that is paid in credit costs its amount. Any other costs its award's `cost`.
    is_credit = _win.amount > sa.literal_column("0")  # a literal, so that MySQL can group by it
    unit = sa.case((is_credit, _win.unit), else_=_win.cost_unit)
    cost = sa.case((is_credit, _win.amount), else_=_win.cost)
    yield from _DRAWS.tally(
        view, scope, owner=_win.campaign, amount=cost, by=(unit, _win.award_id, _win.state)
    )
    yield from _tally_archived(view, scope)


def _tally_archived(view: View, scope: TallyScope) -> Iterator[Tally]:
    """They count as they did before, so archiving changes no stored period."""
    (begins, ends), block = scope.stretch, win_blocks.c
    rows, amounts = Counter[Any](), Counter[Any]()
    overlaps = block.last_drawn_at >= begins, block.first_drawn_at < ends
    for win in archived_wins(view, *overlaps, *scope.owned_by(block.campaign)):
        if begins <= win.drawn_at < ends:
            unit, cost = (win.unit, win.amount) if win.amount else (win.cost_unit, win.cost)
            key = win.campaign, floor(win.drawn_at, scope.step), (unit, win.award_id, win.state.value)
            rows[key] += 1
            amounts[key] += cost
    return (Tally._make((*key, rows[key], amounts[key])) for key in rows)


def _tally_compensations(view: View, scope: TallyScope) -> Iterator[Tally]:
    """Only a void can change a compensated win, and it keeps the time. So no stored period ever changes."""
    compensated = _win.state == WinState.COMPENSATED.value
    yield from _CHANGES.tally(
        view, scope, compensated, owner=_win.campaign, amount=_win.amount, by=[_win.unit]
    )
    yield from _VOIDED_COMPENSATIONS.tally(
        view, scope, owner=_void.campaign, amount=_void.due, by=[_void.unit]
    )


def tally_rare_rows(view: View, scope: TallyScope) -> Iterator[tuple[str, Tally]]:
    """Grants and the shortfalls of voids, by name. They are too few to need a summary."""
    grant = grants.c
    for tally in _GRANTS.tally(
        view, scope, grant.amount > 0, owner=grant.campaign, amount=grant.amount, by=[grant.unit]
    ):
        yield "granted", tally
    is_short = _void.tried_at.is_(None), _void.due > _void.recovered + _void.expired
    shortfall = (_void.due - _void.recovered - _void.expired).self_group()
    for tally in _VOIDS.tally(
        view, scope, *is_short, owner=_void.campaign, amount=shortfall, by=[_void.unit]
    ):
        yield "shortfall", tally


def _tally_bought_credit(view: View, scope: TallyScope) -> Iterator[Tally]:
    """A lottery's prizes count here too, as no draw accounts for them either."""
    is_bought = _win.kind == "credit", _win.draw_id.startswith(REDEEMED) | _win.draw_id.startswith(LOTTERY)
    return _DRAWS.tally(view, scope, *is_bought, owner=_win.campaign, amount=_win.amount, by=[_win.unit])


def _tally_undelivered(view: View, scope: TallyScope) -> Iterator[Tally]:
    by = _win.campaign, _win.award_id
    return _UNDELIVERED.tally(view, scope, owner=_win.state, amount=_win.amount, by=by)


WINS = Summary("wins", _DRAWS, _tally_wins, changes=_CHANGES)
COMPENSATED = Summary("compensated", _CHANGES, _tally_compensations)
UNDELIVERED = Summary("undelivered", _UNDELIVERED, _tally_undelivered, changes=_CHANGES)
BOUGHT = Summary("bought", _DRAWS, _tally_bought_credit, changes=_CHANGES)
SUMMARIES = WINS, COMPENSATED, UNDELIVERED, BOUGHT

"""Award's part of the audit: each win matches its draw or grant, its payment and its delivery."""

from collections.abc import Iterator
from itertools import chain

from windfall.audit import Check, Fact, row_name
from windfall.audit.excerpts import Rows, stamped
from windfall.audit.shared import LEDGER, RESTOCKS, TAKEBACKS, WINS, freeze_facts, recent_freezes
from windfall.award.delivery.registry import KINDS
from windfall.award.domain.remedies import Restock, Void
from windfall.award.domain.wins import MAY_BE_RESTOCKED, Win, WinState
from windfall.award.tables import actions, code_changes, codes, frozen_users, grants, restocks, voids, wins
from windfall.award.wins.packed import archived_wins
from windfall.store import View
from windfall.values import Micros
from windfall.values.win_ids import REWARDED

COMPENSATIONS = Check("compensations", "a win is compensated once, on request, and then not delivered")
VOIDS = Check("voids", "a win is voided on request, and all the credit that it paid is asked back")


def audit(view: View) -> Iterator[Fact]:
    for kind in KINDS.values():
        yield from kind.audit_tables(view)
    for action in view.scan(actions, actions.c.verb == "compensate"):
        yield COMPENSATIONS.expects((action.draw_id,), row_name(actions, action))
    for grant in view.scan(grants):
        yield WINS.expects(
            (grant.user_id, grant.draw_id, grant.award_id, grant.amount), row_name(grants, grant)
        )
    for void in view.scan(voids):
        yield from _audit_void(void, row_name(voids, void))
    for restock in view.scan(restocks):
        yield from _audit_restock(restock, row_name(restocks, restock))
    yield from freeze_facts(view, frozen_users)
    for win in chain(view.scan(wins), archived_wins(view)):
        yield from _audit_win(win, row_name(wins, win))


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    changed = (stamped(table, "updated_at", since) for table in (wins, codes))
    created = (
        stamped(table, "created_at", since) for table in (actions, code_changes, grants, voids, restocks)
    )
    yield [*changed, *created, recent_freezes(frozen_users, since)]


def _audit_void(void: Void, row: str) -> Iterator[Fact]:
    key = void.user_id, void.draw_id
    yield VOIDS.expects((*key, void.unit, void.due), row)
    if void.tried_at is None:
        yield TAKEBACKS.expects(key, row, void.recovered)
        has_shortfall = void.recovered + void.expired < void.due
        yield TAKEBACKS.expects((*key, void.unit, void.due), row, int(has_shortfall))
    else:
        yield TAKEBACKS.allows(key, row, void.due)
        yield TAKEBACKS.allows((*key, void.unit, void.due), row)


def _audit_restock(restock: Restock, row: str) -> Iterator[Fact]:
    if restock.tried_at is None:
        yield RESTOCKS.expects((restock.draw_id,), row, int(restock.returned))
    else:
        yield RESTOCKS.allows((restock.draw_id,), row)
    yield RESTOCKS.finds((restock.draw_id, "is not owed"), row, int(restock.returned))


def _audit_win(win: Win, row: str) -> Iterator[Fact]:
    kind = KINDS[win.kind]
    yield WINS.finds((win.user_id, win.draw_id, win.award_id, win.amount if kind.pays_credit else 0), row)
    is_voided = win.state == WinState.VOIDED
    is_compensated = win.state == WinState.COMPENSATED or (
        is_voided and win.amount > 0 and not kind.pays_credit
    )
    if kind.pays_credit or is_compensated:
        yield LEDGER.expects_eventually(
            (win.user_id, "prize", win.draw_id, win.unit, win.amount), row, win.updated_at
        )
    if is_voided:
        yield VOIDS.finds((win.user_id, win.draw_id, win.unit, win.amount), row)
    if is_voided and win.draw_id.startswith(REWARDED):
        yield TAKEBACKS.allows((win.user_id, win.draw_id, "voided"), row)
    if win.state in MAY_BE_RESTOCKED:
        yield RESTOCKS.allows((win.draw_id, "is not owed"), row)
    if is_compensated:
        yield COMPENSATIONS.finds((win.draw_id,), row)
        if win.code or win.tracking:
            yield COMPENSATIONS.broken(row, "it was delivered too")
    yield from kind.audit_win(win, row)

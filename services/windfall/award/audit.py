from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import LEDGER, WINS
from windfall.award.domain.wins import Kind, State, Win
from windfall.award.tables import actions, codes, wins
from windfall.store import View, digest

CODES = Check("codes", "a code that left its pool is on one win, and the reverse", spans_databases=True)
COMPENSATIONS = Check("compensations", "a win is compensated once, on request, and then not delivered")


def audit(view: View) -> Iterator[Fact]:
    # A code is a secret, so it is named by its place in the pool, and compared by its digest.
    for code in view.scan(codes, codes.c.draw_id != ""):
        row = f"{codes.name}({code.award_id!r}, position {code.position})"
        yield CODES.finds((code.draw_id, "taken"), row)
        yield CODES.allows((code.draw_id, digest(code.code)), row)
    for action in view.scan(actions, actions.c.verb == "compensate"):
        yield COMPENSATIONS.expects((action.draw_id,), row_name(actions, action))
    for win in view.scan(wins):
        yield from _win(win, row_name(wins, win))


def _win(win: Win, row: str) -> Iterator[Fact]:
    yield WINS.finds((win.user_id, win.draw_id, win.award_id, win.amount * (win.kind == Kind.CREDIT)), row)
    if win.is_paid:
        yield LEDGER.awaits((win.user_id, "prize", win.draw_id, win.unit, win.amount), row, win.updated_at)
    if win.state == State.COMPENSATED:
        yield COMPENSATIONS.finds((win.draw_id,), row)
        if win.code or win.tracking:
            yield COMPENSATIONS.broken(row, "it was delivered too")
    if win.kind == Kind.CODE and win.state == State.DELIVERED:
        yield CODES.expects((win.draw_id, "taken"), row)
        yield CODES.finds((win.draw_id, digest(win.code)), row)
    elif win.kind == Kind.CODE and (win.state == State.PENDING or win.due_at is not None):
        yield CODES.allows((win.draw_id, "taken"), row)

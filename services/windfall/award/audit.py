from collections.abc import Iterator

from windfall.audit import Fact, row_name
from windfall.audit.shared import LEDGER, WINS
from windfall.award.domain import Kind
from windfall.award.tables import wins
from windfall.store import View


def audit(view: View) -> Iterator[Fact]:
    for win in view.scan(wins):
        row = row_name(wins, win)
        yield WINS.finds((win.user_id, win.draw_id, win.award_id, win.amount), row)
        if win.kind == Kind.CREDIT:
            yield LEDGER.awaits((win.user_id, "prize", win.draw_id, win.unit, win.amount), row)

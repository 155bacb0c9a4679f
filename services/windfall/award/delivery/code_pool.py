"""An award's pool of codes. A code is allotted under its draw's id, so a retry gets the same code."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from windfall.award.domain.wins import Win
from windfall.award.tables import Allotment, Code, allotments, awards, codes
from windfall.store import Tx, View, metric_label


class FutureWin(NamedTuple):
    """A win that a redemption is about to make. Its code is set aside before the buyer pays."""

    draw_id: str
    award_id: str
    is_called_off: bool


@metric_label("allot")
def allot_codes(tx: Tx, owed: Sequence[Win | FutureWin]) -> list[str]:
    """Returns each win's code, which is empty if the pool is. One that is called off gives its code back."""
    tx.lock(awards.table, [(win.award_id,) for win in owed])
    tx.load(allotments, [(win.draw_id,) for win in owed])
    free = {
        award_id: iter(free_codes(tx, award_id, n))
        for award_id, n in Counter(w.award_id for w in owed).items()
    }

    def allot_code(win: Win | FutureWin) -> str:
        allotment = tx.get(allotments, (win.draw_id,))
        if win.is_called_off:
            if allotment and allotment.code:
                tx.put(
                    codes,
                    tx.one(codes, (win.award_id, allotment.code))._replace(draw_id="", updated_at=tx.now),
                )
            allotment = tx.put(allotments, Allotment(win.draw_id, win.award_id, ""))
        elif not allotment and (code := next(free[win.award_id], None)):
            tx.put(codes, code._replace(draw_id=win.draw_id, updated_at=tx.now))
            allotment = tx.add(allotments, Allotment(win.draw_id, win.award_id, code.code))
        return allotment.code if allotment else ""

    return list(map(allot_code, owed))


def free_codes(view: View, award_id: str, count: int) -> list[Code]:
    free = codes.c.award_id == award_id, codes.c.draw_id == ""
    return view.select(codes, *free, order_by=[codes.c.position], limit=count, index=("award_id", "draw_id"))


def last_position(view: View, award_id: str) -> int:
    last = view.select(codes, codes.c.award_id == award_id, order_by=[codes.c.position.desc()], limit=1)
    return last[0].position if last else 0

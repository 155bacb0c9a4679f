"""An award's pool of codes. A code is set aside under a draw's id, so that it happens once."""

from collections import Counter
from typing import NamedTuple

from windfall.award.domain.wins import State, Win
from windfall.award.tables import Allotment, Code, allotments, awards, codes
from windfall.errors import InvalidArgument, NotFound, Outcome
from windfall.store import Tx

MAX_CODES_PER_CALL = 10_000


class Addition(NamedTuple):
    award_id: str
    codes: list[str]


def add_codes(tx: Tx, additions: list[Addition]) -> list[Outcome[int]]:
    tx.lock(awards.table, [(each.award_id,) for each in additions])
    tx.load(codes, [(each.award_id, code) for each in additions for code in each.codes])
    last = {each.award_id: _last_position(tx, each.award_id) for each in additions}

    def add(tx: Tx, addition: Addition) -> int:
        award_id = addition.award_id
        row = tx.get(awards.table, (award_id,))
        if row is None:
            raise NotFound(kind="award", id=award_id)
        if not (last[award_id] or awards.read(row).message.HasField("code")):
            raise InvalidArgument(field="award_id", problem=f"{award_id!r} is not a code award")
        new = [code for code in dict.fromkeys(addition.codes) if not tx.get(codes, (award_id, code))]
        for code in new:
            last[award_id] += 1
            tx.add(codes, Code(award_id, code, last[award_id]))
        return len(new)

    return tx.each(additions, add)


def allot(tx: Tx, owed: list[Win]) -> list[str]:
    """Each pending win's code, or nothing if its pool is empty. A compensated win gives its code back."""
    tx.lock(awards.table, [(win.award_id,) for win in owed])
    tx.load(allotments, [(win.draw_id,) for win in owed])
    free = {
        award_id: iter(_free(tx, award_id, n)) for award_id, n in Counter(w.award_id for w in owed).items()
    }

    def settle(win: Win) -> str:
        known = tx.get(allotments, (win.draw_id,))
        if win.state == State.COMPENSATED:
            if known and known.code:
                tx.put(codes, tx.one(codes, (win.award_id, known.code))._replace(draw_id=""))
            known = tx.put(allotments, Allotment(win.draw_id, win.award_id, ""))
        elif not known and (code := next(free[win.award_id], None)):
            tx.put(codes, code._replace(draw_id=win.draw_id))
            known = tx.add(allotments, Allotment(win.draw_id, win.award_id, code.code))
        return known.code if known else ""

    return list(map(settle, owed))


def _free(tx: Tx, award_id: str, count: int) -> list[Code]:
    free = codes.c.award_id == award_id, codes.c.draw_id == ""
    return tx.select(codes, *free, order_by=[codes.c.position], limit=count)


def _last_position(tx: Tx, award_id: str) -> int:
    last = tx.select(codes, codes.c.award_id == award_id, order_by=[codes.c.position.desc()], limit=1)
    return last[0].position if last else 0

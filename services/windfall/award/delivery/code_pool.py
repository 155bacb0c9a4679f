"""An award's pool of codes. A code is allotted under its draw's id, so a retry gets the same code."""

from collections import Counter
from typing import NamedTuple

from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import Allotment, Code, allotments, awards, codes
from windfall.errors import InvalidArgument, NotFound, Outcome
from windfall.store import Tx, metric_label

MAX_CODES_PER_CALL = 10_000


class AddCodesCommand(NamedTuple):
    award_id: str
    codes: list[str]


def add_codes(tx: Tx, commands: list[AddCodesCommand]) -> list[Outcome[int]]:
    tx.lock(awards.table, [(each.award_id,) for each in commands])
    tx.load(codes, [(each.award_id, code) for each in commands for code in each.codes])
    last_position = {each.award_id: _last_position(tx, each.award_id) for each in commands}

    def add_to_pool(tx: Tx, command: AddCodesCommand) -> int:
        award_id = command.award_id
        row = tx.get(awards.table, (award_id,))
        if row is None:
            raise NotFound(kind="award", id=award_id)
        if not (last_position[award_id] or awards.read(row).message.HasField("code")):
            raise InvalidArgument(field="award_id", problem=f"{award_id!r} is not a code award")
        new = [code for code in dict.fromkeys(command.codes) if not tx.get(codes, (award_id, code))]
        for code in new:
            last_position[award_id] += 1
            tx.add(codes, Code(award_id, code, last_position[award_id]))
        return len(new)

    return tx.each(commands, add_to_pool)


@metric_label("allot")
def allot_codes(tx: Tx, owed: list[Win]) -> list[str]:
    """Returns each win's code, which is empty if the pool is. A compensated win gives its code back."""
    tx.lock(awards.table, [(win.award_id,) for win in owed])
    tx.load(allotments, [(win.draw_id,) for win in owed])
    free = {
        award_id: iter(_free_codes(tx, award_id, n))
        for award_id, n in Counter(w.award_id for w in owed).items()
    }

    def allot_code(win: Win) -> str:
        allotment = tx.get(allotments, (win.draw_id,))
        if win.state == WinState.COMPENSATED:
            if allotment and allotment.code:
                tx.put(codes, tx.one(codes, (win.award_id, allotment.code))._replace(draw_id=""))
            allotment = tx.put(allotments, Allotment(win.draw_id, win.award_id, ""))
        elif not allotment and (code := next(free[win.award_id], None)):
            tx.put(codes, code._replace(draw_id=win.draw_id))
            allotment = tx.add(allotments, Allotment(win.draw_id, win.award_id, code.code))
        return allotment.code if allotment else ""

    return list(map(allot_code, owed))


def _free_codes(tx: Tx, award_id: str, count: int) -> list[Code]:
    free = codes.c.award_id == award_id, codes.c.draw_id == ""
    return tx.select(codes, *free, order_by=[codes.c.position], limit=count)


def _last_position(tx: Tx, award_id: str) -> int:
    last = tx.select(codes, codes.c.award_id == award_id, order_by=[codes.c.position.desc()], limit=1)
    return last[0].position if last else 0

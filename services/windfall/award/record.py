"""Records wins. The row is its own guard: of two racing copies one insert fails, and then finds the other."""

from windfall.api.award.v1.events_pb2 import CreditAwarded, WinRecorded
from windfall.award.domain import Kind, Win, recorded
from windfall.award.messages import win_message
from windfall.award.tables import wins
from windfall.errors import Outcome
from windfall.store import Tx


def record(tx: Tx, drawn: list[Win]) -> list[Outcome[Win]]:
    tx.load(wins, map(wins.key_of, drawn))
    return tx.each(drawn, _record)


def _record(tx: Tx, drawn: Win) -> Win:
    if known := tx.get(wins, wins.key_of(drawn)):
        return known
    win = tx.add(wins, recorded(drawn, tx.now))
    tx.emit(win.user_id, WinRecorded(win=win_message(win)))
    if win.kind == Kind.CREDIT:
        payment = CreditAwarded(
            draw_id=win.draw_id, user_id=win.user_id, unit=win.unit, amount=win.amount, campaign=win.campaign
        )
        tx.emit(win.user_id, payment)
    return win

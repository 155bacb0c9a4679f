"""Records wins. The row is its own guard: of two racing copies one insert fails, and then finds the other."""

from windfall.api.award.v1.events_pb2 import CreditAwarded, WinChanged, WinRecorded
from windfall.award.domain.wins import Win
from windfall.award.messages import public_message
from windfall.award.tables import wins
from windfall.errors import Outcome
from windfall.store import Tx


def record(tx: Tx, drawn: list[Win]) -> list[Outcome[Win]]:
    tx.load(wins, map(wins.key_of, drawn))
    return tx.each(drawn, _record)


def save(tx: Tx, win: Win) -> Win:
    """Store a change to a locked win, and announce a new state."""
    before = tx.one(wins, wins.key_of(win))
    if win.state != before.state:
        tx.emit(win.user_id, WinChanged(win=public_message(win)))
    if win.is_paid and not before.is_paid:
        _pay(tx, win)
    return win if win == before else tx.put(wins, win)


def _record(tx: Tx, drawn: Win) -> Win:
    if known := tx.get(wins, wins.key_of(drawn)):
        return known
    win = tx.add(wins, drawn.recorded(tx.now))
    tx.emit(win.user_id, WinRecorded(win=public_message(win)))
    if win.is_paid:
        _pay(tx, win)
    return win


def _pay(tx: Tx, win: Win) -> None:
    payment = CreditAwarded(
        draw_id=win.draw_id, user_id=win.user_id, unit=win.unit, amount=win.amount, campaign=win.campaign
    )
    tx.emit(win.user_id, payment)

"""Writing wins: recording a new one, saving a change, and the events that each causes."""

from typing import NamedTuple

from windfall.api.award.v1.events_pb2 import CreditAwarded, WinChanged, WinRecorded
from windfall.award.delivery.kind import DeliveryKind
from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import wins
from windfall.award.wins.messages import public_win_message
from windfall.errors import Outcome
from windfall.store import Tx, metric_label


class RecordWinCommand(NamedTuple):
    win: Win
    kind: DeliveryKind

    @property
    def user_id(self) -> str:
        return self.win.user_id


@metric_label("record")
def record_wins(tx: Tx, commands: list[RecordWinCommand]) -> list[Outcome[Win]]:
    """Takes no lock. If two copies of an event race, one insert fails, and its retry finds the row."""
    tx.load(wins, [wins.key_of(command.win) for command in commands])
    return tx.each(commands, _record_win)


def _record_win(tx: Tx, command: RecordWinCommand) -> Win:
    win, kind = command
    if existing := tx.get(wins, wins.key_of(win)):
        return existing
    win = tx.add(wins, win.create(tx.now, kind.start, pays_credit=kind.pays_credit))
    tx.emit(win.user_id, WinRecorded(win=public_win_message(win)))
    if kind.pays_credit:
        _pay_credit(tx, win)
    return win


def save_win(tx: Tx, win: Win) -> Win:
    """Stores a change to a win that the caller has locked. A new state is published as an event."""
    before = tx.one(wins, wins.key_of(win))
    if win.state != before.state:
        tx.emit(win.user_id, WinChanged(win=public_win_message(win)))
        if win.state == WinState.COMPENSATED:
            _pay_credit(tx, win)
    return win if win == before else tx.put(wins, win)


def _pay_credit(tx: Tx, win: Win) -> None:
    payment = CreditAwarded(
        draw_id=win.draw_id, user_id=win.user_id, unit=win.unit, amount=win.amount, campaign=win.campaign
    )
    tx.emit(win.user_id, payment)

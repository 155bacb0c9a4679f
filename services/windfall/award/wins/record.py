"""Writing wins: recording a new one, saving a change, and the events that each causes."""

from typing import NamedTuple

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.award.v1.events_pb2 import WinChanged, WinRecorded
from windfall.award.delivery.kind import DeliveryKind
from windfall.award.delivery.restocking import order_restock
from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import wins
from windfall.award.wins.messages import credit_awarded_event, public_win_message
from windfall.award.wins.packed import is_archived_win
from windfall.errors import InvalidArgument, Outcome
from windfall.store import Tx, metric_label
from windfall.store.archives import FRESH
from windfall.values import Micros


class RecordWinCommand(NamedTuple):
    win: Win
    kind: DeliveryKind

    @property
    def user_id(self) -> str:
        return self.win.user_id


def new_win(
    user_id: str,
    draw_id: str,
    award: Award,
    campaign: str,
    unit: str,
    amount: int,
    drawn_at: Micros,
    activity_id: str = "",
    draw_number: int = 0,
    prize_id: str = "",
) -> Win:
    """A win that is yet to be recorded. Only a draw has all the last three."""
    kind = award.WhichOneof("terms")
    if kind is None:  # such as a kind from a newer release; replay its dead letter after upgrading
        raise InvalidArgument(field="award.terms", problem="is missing or of an unknown kind")
    return Win(
        user_id=user_id,
        draw_id=draw_id,
        activity_id=activity_id,
        campaign=campaign,
        draw_number=draw_number,
        prize_id=prize_id,
        award_id=award.id,
        kind=kind,
        title=award.title,
        terms=award.SerializeToString(),
        unit=unit,
        amount=amount,
        drawn_at=drawn_at,
        cost=award.cost,
        cost_unit=award.cost_unit,
    )


@metric_label("record")
def record_wins(tx: Tx, commands: list[RecordWinCommand]) -> list[Outcome[Win]]:
    """Takes no lock. If an event is a repeat, its insert fails, and the retry finds the row."""
    tx.expect_missing(wins, [wins.key_of(win) for win, _ in commands if win.drawn_at >= tx.now - FRESH])
    tx.load(wins, [wins.key_of(win) for win, _ in commands])
    return tx.each(commands, _record_win)


def _record_win(tx: Tx, command: RecordWinCommand) -> Win:
    win, kind = command
    if existing := tx.get(wins, wins.key_of(win)):
        return existing
    if (
        win.drawn_at < tx.now - FRESH
        and win.activity_id  # only a draw's win is ever archived
        and is_archived_win(tx, win.kind, win.campaign, win.drawn_at)
    ):
        return kind.start(win, tx.now)
    return add_win(tx, win, kind)


def add_win(tx: Tx, win: Win, kind: DeliveryKind) -> Win:
    win = tx.add(wins, win.create(tx.now, kind.start, pays_credit=kind.pays_credit))
    tx.emit(win.user_id, WinRecorded(win=public_win_message(win)))
    if kind.pays_credit:
        tx.emit(win.user_id, credit_awarded_event(win))
    return win


def save_win(tx: Tx, win: Win) -> Win:
    """Stores a change to a win that the caller has locked. A new state is published as an event."""
    before = tx.one(wins, wins.key_of(win))
    if win.state != before.state:
        tx.emit(win.user_id, WinChanged(win=public_win_message(win)))
        if win.state == WinState.COMPENSATED:
            tx.emit(win.user_id, credit_awarded_event(win))
    # Its state may not have changed, as the answer to a stalled call can come after the win has failed.
    if win.is_bought and win.has_failed_for_good and not before.has_failed_for_good:
        order_restock(tx, win)
    return win if win == before else tx.put(wins, win)

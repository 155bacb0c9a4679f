"""Applying freezes and unfreezes. An unfreeze resumes the deliveries that `holding.py` has held."""

from windfall.award.delivery.registry import KINDS
from windfall.award.domain.wins import Win, WinState
from windfall.award.tables import frozen_users, wins
from windfall.award.wins.record import save_win
from windfall.store import Store, Tx, metric_label
from windfall.store.freezes import FreezeState


async def apply_freezes(store: Store, states: list[FreezeState]) -> None:
    await frozen_users.store_all(store, states, _apply_and_release)


@metric_label("apply_freezes")
def _apply_and_release(tx: Tx, states: list[FreezeState]) -> list[bool]:
    are_news = frozen_users.apply(tx, states)
    changed = {state.id for state, is_news in zip(states, are_news, strict=True) if is_news}
    if unfrozen := [user_id for user_id in changed if not frozen_users.has(tx, user_id)]:
        is_waiting = wins.c.state.in_([WinState.PENDING.value, WinState.UNCLAIMED.value])
        keys = list(
            map(wins.key_of, tx.select(wins, wins.c.user_id.in_(unfrozen), is_waiting, index=("user_id",)))
        )
        tx.lock(wins, keys)
        for key in keys:
            save_win(tx, _released(tx, tx.one(wins, key)))
    return are_news


def _released(tx: Tx, win: Win) -> Win:
    if win.state == WinState.UNCLAIMED:  # its winner could not claim it, so they get the whole time again
        return KINDS[win.kind].start(win, tx.now)
    return win._replace(due_at=tx.now) if win.state == WinState.PENDING and win.due_at is None else win

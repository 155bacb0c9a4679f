"""Holding the wins of frozen users.

A freeze changes no win. A worker that comes to a win of a frozen user parks it, by clearing its `due_at`, and
the unfreeze makes it due again. Both hold the lock on the user's row in `frozen_users`, so no win is left
parked.
"""

from collections.abc import Iterable

import sqlalchemy as sa

from windfall.award.domain.wins import Win
from windfall.award.tables import frozen_users, wins
from windfall.store import Key, Tx
from windfall.store.freezes import IS_FROZEN

IS_NOT_HELD = ~sa.exists().select_from(sa.table(frozen_users.table.name)).where(
    frozen_users.table.c.id == wins.c.user_id, IS_FROZEN
)


def lock_wins(tx: Tx, keys: Iterable[Key]) -> None:
    """Also loads whether their winners are frozen, and keeps that from changing."""
    keys = list(keys)
    frozen_users.lock(tx, (user_id for user_id, _ in keys))
    tx.lock(wins, keys)


def park_if_held(tx: Tx, win: Win) -> bool:
    """For a win that a worker was about to deliver or expire. Returns whether it must leave it alone."""
    if is_held := frozen_users.has(tx, win.user_id):
        tx.put(wins, win._replace(due_at=None))
    return is_held

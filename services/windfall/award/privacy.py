"""Removing personal data from wins: one user's on request, and any address some time after shipping."""

from functools import partial

import sqlalchemy as sa

from windfall.award.delivery.registry import KINDS
from windfall.award.domain.wins import ON_ITS_WAY, Win
from windfall.award.tables import actions, wins
from windfall.award.wins.record import save_win
from windfall.runtime import App
from windfall.runtime.rewriting import rewrite_rows
from windfall.sharding import slot_of
from windfall.store import Database, Key, Tx, View
from windfall.store.saving import save_values
from windfall.store.schema import SavedValue, saved_values
from windfall.values import DAY, MINUTE, Micros

ROUND = 10 * MINUTE  # so an address lapses up to this much late
_PROGRESS = "addresses lapsed until"


async def erase_wins(app: App, user_id: str, erased_at: Micros) -> None:
    shard, win = app.store.of(user_id), wins.c
    has_text = (win.kind == "physical") | (win.last_error != "")  # an error can quote a receiver's answer
    found = await shard.read(
        lambda view: view.select(wins, win.user_id == user_id, has_text, slot=slot_of(user_id))
    )
    await rewrite_rows(shard, wins, map(wins.key_of, found), _erase_win)


def _erase_win(tx: Tx, win: Win) -> None:
    save_win(tx, win.without_personal_data(tx.now, KINDS[win.kind].start))


async def lapse_addresses(app: App) -> bool:
    """The worker. Whatever ends a win's need for its address is an action, so it follows those in time."""
    if (days := app.settings.address_retention_days) is None:
        return False
    saved = await app.store.catalog.get(saved_values, (_PROGRESS,))
    since, until = int(saved.text) if saved else 0, app.clock() - days * DAY
    if until >= since + ROUND:
        for shard in app.store.shards:
            await _lapse_on(shard, since, until)
        await app.store.catalog.write(save_values, SavedValue(_PROGRESS, str(until)), critical=True)
    return False


async def _lapse_on(shard: Database, since: Micros, until: Micros) -> None:
    def read_keys(view: View) -> set[Key]:
        [part], action = view.parts(actions, index=("created_at",)), actions.c
        query = sa.select(action.user_id, action.draw_id).select_from(part)
        return set(
            map(tuple, view.stream(query.where(action.created_at >= since, action.created_at < until)))
        )

    await rewrite_rows(shard, wins, await shard.read_snapshot(read_keys), partial(_lapse_address, until))


def _lapse_address(until: Micros, tx: Tx, win: Win) -> None:
    # A win that has changed since has a later action. The minute allows for clocks that differ.
    if win.address and win.state not in ON_ITS_WAY and win.updated_at < until + MINUTE:
        tx.put(wins, win._replace(address=b""))
